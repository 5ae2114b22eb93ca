package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.plan.Partitions;
import dev.colonnade.python.ColumnUdfTask;
import dev.colonnade.python.GroupKeys;
import dev.colonnade.python.UdfCalls;
import dev.colonnade.python.Worker;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.Relation;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.python.ArrowAggregatePythonExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Pandas and Arrow UDFs that give a value for each group. */
final class PythonAggregateConverter extends PythonConverter<ArrowAggregatePythonExec> {
  private static final long serialVersionUID = 1L;

  PythonAggregateConverter() {
    super(ArrowAggregatePythonExec.class);
  }

  @Override
  Optional<String> refusal(ArrowAggregatePythonExec node) {
    return node.sessionWindowOption().isDefined()
        ? Optional.of("it groups by a session window")
        : typeRefusal(UdfCalls.of(Scala.list(node.udfExpressions())).arguments(), results(node));
  }

  @Override
  Relation translate(ArrowAggregatePythonExec node, NodeContext context, Worker.Operator operator) {
    UdfCalls calls = UdfCalls.of(Scala.list(node.udfExpressions()));
    List<NamedExpression> grouping = Scala.list(node.groupingExpressions());
    List<Expression> keys = grouping.stream().map(Expression.class::cast).toList();
    List<Attribute> kept = grouping.stream().map(NamedExpression::toAttribute).toList();
    ColumnUdfTask task =
        new ColumnUdfTask(
            ColumnUdfTask.Kind.AGGREGATE,
            Worker.of(calls, node.evalType(), operator),
            calls,
            GroupKeys.at(0, keys),
            kept,
            results(node));
    RDD<ColumnarBatch> input = input(node.child(), context, List.of(keys, calls.arguments()));
    Relation groups =
        context.readBatches(
            Partitions.map(input, ColumnarBatch.class, task), flat(List.of(kept, results(node))));
    return context.project(
        groups, Scala.list(node.resultExpressions()).stream().map(Expression.class::cast).toList());
  }

  private static List<Attribute> results(ArrowAggregatePythonExec node) {
    return Scala.list(node.aggExpressions()).stream()
        .map(AggregateExpression::resultAttribute)
        .toList();
  }
}
