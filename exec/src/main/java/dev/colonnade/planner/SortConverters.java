package dev.colonnade.planner;

import java.util.List;

/** The converters of the operators that sort and limit. */
final class SortConverters {
  private SortConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of();
  }
}
