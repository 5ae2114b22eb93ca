package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.batch.ArrowColumns;
import dev.colonnade.plan.ColonnadeStage;
import dev.colonnade.plan.NativeProjection;
import dev.colonnade.plan.Partitions;
import dev.colonnade.python.Worker;
import dev.colonnade.python.WorkerSession;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.python.*;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.jdk.javaapi.CollectionConverters;

/** An operator that sends Arrow batches to Python, between two pipelines. */
abstract class PythonConverter<T extends SparkPlan & PythonSQLMetrics>
    implements OperatorConverter<T>, Serializable {
  private static final long serialVersionUID = 1L;

  private final Class<T> operator;

  PythonConverter(Class<T> operator) {
    this.operator = operator;
  }

  static List<OperatorConverter<?>> all() {
    return List.of(
        new PythonScalarConverter(),
        new PythonAggregateConverter(),
        new PythonWindowConverter(),
        new PythonMapConverter<>(MapInPandasExec.class),
        new PythonMapConverter<>(MapInArrowExec.class),
        new PythonGroupsConverter<>(FlatMapGroupsInPandasExec.class),
        new PythonGroupsConverter<>(FlatMapGroupsInArrowExec.class),
        new PythonGroupsConverter<>(FlatMapCoGroupsInPandasExec.class),
        new PythonGroupsConverter<>(FlatMapCoGroupsInArrowExec.class));
  }

  abstract Optional<String> refusal(T node);

  abstract Relation translate(T node, NodeContext context, Worker.Operator operator);

  @Override
  public final Class<T> operator() {
    return operator;
  }

  @Override
  public final Conversion convert(T node, Demand demand, Planner planner) {
    // A UDF may compute each value from its whole batch, so the input keeps its order.
    return refusal(node)
        .<Conversion>map(Conversion.Refused::new)
        .orElseGet(
            () ->
                planner.operatorOverPartitions(
                    node, new Translator<>(this, WorkerSession.of(node)), Demand.ORDERED));
  }

  static Optional<String> typeRefusal(
      List<? extends Expression> arguments, List<? extends Expression> results) {
    if (arguments.isEmpty()) {
      return Optional.of("it gives Python no columns");
    } else if (results.stream()
        .anyMatch(
            result -> result.dataType().existsRecursively(UserDefinedType.class::isInstance))) {
      return Optional.of("Python returns a user-defined type");
    }
    return arguments.stream()
        .map(Expression::dataType)
        .filter(type -> !ArrowColumns.canCopy(type))
        .map(type -> "the engine can't give Python a value of type " + type.sql())
        .findFirst();
  }

  /** Batches of the child's rows, with these lists of columns one after the other. */
  static RDD<ColumnarBatch> input(
      SparkPlan child, NodeContext context, List<List<? extends Expression>> columns) {
    return input(child, context, (rows, below) -> below.project(rows, flat(columns)));
  }

  static RDD<ColumnarBatch> input(
      SparkPlan child, NodeContext context, BiFunction<Relation, NodeContext, Relation> steps) {
    NativeProjection projection =
        new NativeProjection(
            steps,
            Scala.list(child.output()),
            Objects.requireNonNull(context.metrics().get(ColonnadeStage.JVM_ROWS)));
    return Partitions.map(child.executeColumnar(), ColumnarBatch.class, projection::apply);
  }

  static <E> List<E> flat(List<? extends List<? extends E>> lists) {
    return lists.stream().<E>flatMap(List::stream).toList();
  }

  private record Translator<T extends SparkPlan & PythonSQLMetrics>(
      PythonConverter<T> converter, WorkerSession session) implements RelTranslator<T> {
    @Override
    public Relation translate(T node, NodeContext context) {
      return converter.translate(
          node, context, new Worker.Operator(session, node.conf(), context.metrics()));
    }

    @Override
    public Map<String, SQLMetric> extraMetrics(T node) {
      Map<String, SQLMetric> metrics =
          new HashMap<>(CollectionConverters.asJava(node.pythonMetrics()));
      metrics.put(ColonnadeStage.JVM_ROWS, ColonnadeStage.newJvmRows(node.sparkContext()));
      return metrics;
    }
  }
}
