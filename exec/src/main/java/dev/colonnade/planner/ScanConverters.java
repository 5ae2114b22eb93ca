package dev.colonnade.planner;

import java.util.List;

/** The converters of the operators that read files. */
final class ScanConverters {
  private ScanConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of();
  }
}
