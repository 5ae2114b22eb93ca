package dev.colonnade.planner;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.OneRowRelationExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Every operator that has a converter. */
final class OperatorTable {
  private static final Map<Class<?>, OperatorConverter<?>> CONVERTERS =
      Stream.of(
              List.<OperatorConverter<?>>of(
                  new RangeConverter(),
                  new LocalRelationConverter<>(LocalTableScanExec.class),
                  new LocalRelationConverter<>(OneRowRelationExec.class),
                  new SampleConverter(),
                  new GenerateConverter(),
                  new FilterConverter(),
                  new ProjectConverter(),
                  new UnionConverter(),
                  new WriteFilesConverter(),
                  new CoalesceConverter()),
              ScanConverters.all(),
              ShuffleConverters.all(),
              AggregateConverters.all(),
              SortConverters.all(),
              JoinConverters.all(),
              PythonConverter.all(),
              WindowConverters.all())
          .flatMap(List::stream)
          .collect(Collectors.toMap(OperatorConverter::operator, converter -> converter));

  private OperatorTable() {}

  static Set<Class<?>> operators() {
    return CONVERTERS.keySet();
  }

  @SuppressWarnings("unchecked") // It is filed under the node's class.
  static <T extends SparkPlan> Optional<OperatorConverter<T>> converterFor(T node) {
    return Optional.ofNullable((OperatorConverter<T>) CONVERTERS.get(node.getClass()));
  }
}
