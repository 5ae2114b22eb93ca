package dev.colonnade.planner;

import java.util.List;

/** The converters of the window operators. */
final class WindowConverters {
  private WindowConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of(new WindowConverter(), new WindowGroupLimitConverter());
  }
}
