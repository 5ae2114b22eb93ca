package dev.colonnade.planner;

import java.util.List;

/** The converters of the operators that aggregate. */
final class AggregateConverters {
  private AggregateConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of();
  }
}
