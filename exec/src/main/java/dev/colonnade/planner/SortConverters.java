package dev.colonnade.planner;

import java.util.List;
import org.apache.spark.sql.execution.GlobalLimitExec;
import org.apache.spark.sql.execution.LocalLimitExec;

/** The converters of the operators that sort and limit. */
final class SortConverters {
  private SortConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of(
        new SortConverter(),
        new TopNConverter(),
        new LimitConverter<>(LocalLimitExec.class),
        new LimitConverter<>(GlobalLimitExec.class));
  }
}
