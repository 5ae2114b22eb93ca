package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.plan.Partitions;
import dev.colonnade.python.TableUdfTask;
import dev.colonnade.python.Worker;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.Relation;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.python.MapInBatchExec;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** mapInPandas and mapInArrow. */
final class PythonMapConverter<T extends SparkPlan & MapInBatchExec> extends PythonConverter<T> {
  private static final long serialVersionUID = 1L;

  PythonMapConverter(Class<T> operator) {
    super(operator);
  }

  @Override
  Optional<String> refusal(T node) {
    return node.isBarrier() || node.profile().isDefined()
        ? Optional.of("it runs in barrier mode or under a resource profile")
        : typeRefusal(Scala.list(node.children().head().output()), Scala.list(node.output()));
  }

  @Override
  Relation translate(T node, NodeContext context, Worker.Operator operator) {
    SparkPlan child = node.children().head();
    StructType schema = child.schema();
    Worker worker =
        Worker.of((PythonUDF) node.func(), new int[] {0}, node.pythonEvalType(), operator);
    TableUdfTask task = new TableUdfTask(worker, node.schema());
    return context.readBatches(
        Partitions.map(
            child.executeColumnar(),
            ColumnarBatch.class,
            (index, batches) -> task.mapBatches(schema, batches)),
        Scala.list(node.output()));
  }
}
