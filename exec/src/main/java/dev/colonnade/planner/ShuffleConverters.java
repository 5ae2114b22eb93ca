package dev.colonnade.planner;

import java.util.List;

/** The converters of the shuffle exchange. */
final class ShuffleConverters {
  private ShuffleConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of();
  }
}
