package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.plan.Partitions;
import dev.colonnade.python.GroupKeys;
import dev.colonnade.python.TableUdfTask;
import dev.colonnade.python.Worker;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.Relation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.python.FlatMapCoGroupsInBatchExec;
import org.apache.spark.sql.execution.python.FlatMapGroupsInArrowExec;
import org.apache.spark.sql.execution.python.FlatMapGroupsInBatchExec;
import org.apache.spark.sql.execution.python.PandasGroupUtils;
import org.apache.spark.sql.execution.python.PythonSQLMetrics;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** applyInPandas and applyInArrow, over the groups of one table or of two. */
final class PythonGroupsConverter<T extends SparkPlan & PythonSQLMetrics>
    extends PythonConverter<T> {
  private static final long serialVersionUID = 1L;

  PythonGroupsConverter(Class<T> operator) {
    super(operator);
  }

  /** What Spark's two kinds of node both have. */
  private record Call(Expression function, int evalType, List<Seq<Attribute>> keys) {
    static Call of(SparkPlan node) {
      if (node instanceof FlatMapCoGroupsInBatchExec two) {
        return new Call(
            two.func(), two.pythonEvalType(), List.of(two.leftGroup(), two.rightGroup()));
      }
      FlatMapGroupsInBatchExec one = (FlatMapGroupsInBatchExec) node;
      return new Call(one.func(), one.pythonEvalType(), List.of(one.groupingAttributes()));
    }
  }

  @Override
  Optional<String> refusal(T node) {
    if (Call.of(node).keys().stream().map(keys -> keys.map(Attribute::dataType)).distinct().count()
        > 1) {
      return Optional.of("its tables' keys differ in type");
    }
    return Scala.list(node.children()).stream()
        .flatMap(
            child -> typeRefusal(Scala.list(child.output()), Scala.list(node.output())).stream())
        .findFirst();
  }

  @Override
  Relation translate(T node, NodeContext context, Worker.Operator operator) {
    Call call = Call.of(node);
    List<TableUdfTask.Table> tables = new ArrayList<>();
    List<RDD<ColumnarBatch>> inputs = new ArrayList<>();
    IntStream.Builder offsets = IntStream.builder();
    for (Seq<Attribute> keys : call.keys()) {
      SparkPlan child = node.children().apply(tables.size());
      Tuple2<Seq<Attribute>, int[]> layout =
          PandasGroupUtils.resolveArgOffsets(child.output(), keys);
      Arrays.stream(layout._2()).forEach(offsets);
      tables.add(
          new TableUdfTask.Table(
              GroupKeys.at(0, Scala.list(keys)),
              DataTypeUtils.fromAttributes(layout._1()),
              node instanceof FlatMapGroupsInArrowExec));
      inputs.add(input(child, context, List.of(Scala.list(keys), Scala.list(layout._1()))));
    }
    Worker worker =
        Worker.of(
            (PythonUDF) call.function(), offsets.build().toArray(), call.evalType(), operator);
    TableUdfTask task = new TableUdfTask(worker, node.schema());
    RDD<ColumnarBatch> results =
        inputs.size() == 1
            ? Partitions.map(
                inputs.get(0),
                ColumnarBatch.class,
                (index, rows) -> task.mapGroups(tables, List.of(rows)))
            : Partitions.zip(
                inputs.get(0),
                inputs.get(1),
                (left, right) -> task.mapGroups(tables, List.of(left, right)));
    return context.readBatches(results, Scala.list(node.output()));
  }
}
