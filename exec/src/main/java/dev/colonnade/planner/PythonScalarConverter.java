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
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Pandas UDFs, Arrow UDFs and Arrow-optimized Python UDFs, which give a value for each row. */
final class PythonScalarConverter extends PythonConverter<ArrowEvalPythonExec> {
  private static final long serialVersionUID = 1L;

  PythonScalarConverter() {
    super(ArrowEvalPythonExec.class);
  }

  @Override
  Optional<String> refusal(ArrowEvalPythonExec node) {
    return typeRefusal(
        UdfCalls.of(Scala.list(node.udfs())).arguments(), Scala.list(node.resultAttrs()));
  }

  @Override
  Relation translate(ArrowEvalPythonExec node, NodeContext context, Worker.Operator operator) {
    UdfCalls calls = UdfCalls.of(Scala.list(node.udfs()));
    List<Attribute> kept =
        Scala.list(node.child().output()).stream().filter(context.required()::contains).toList();
    List<Attribute> results = Scala.list(node.resultAttrs());
    ColumnUdfTask task =
        new ColumnUdfTask(
            ColumnUdfTask.Kind.SCALAR,
            Worker.of(calls, node.evalType(), operator),
            calls,
            new GroupKeys(List.of()),
            kept,
            results);
    RDD<ColumnarBatch> input = input(node.child(), context, List.of(kept, calls.arguments()));
    return context.readBatches(
        Partitions.map(input, ColumnarBatch.class, task), flat(List.of(kept, results)));
  }
}
