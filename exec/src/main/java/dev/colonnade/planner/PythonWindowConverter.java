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
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.execution.python.ArrowWindowPythonExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Pandas and Arrow aggregates over windows. Python gets each partition, and its rows' frames. */
final class PythonWindowConverter extends PythonConverter<ArrowWindowPythonExec> {
  private static final long serialVersionUID = 1L;

  PythonWindowConverter() {
    super(ArrowWindowPythonExec.class);
  }

  @Override
  Optional<String> refusal(ArrowWindowPythonExec node) {
    List<WindowExpression> windows = WindowConverter.callsOf(node);
    return windows.stream()
        .flatMap(window -> Frame.refusal(window, Scala.list(node.orderSpec())).stream())
        .findFirst()
        .or(
            () -> {
              Arguments arguments = new Arguments(node);
              return arguments
                  .frames
                  .refusal()
                  .or(() -> typeRefusal(arguments.calls.arguments(), windows));
            });
  }

  @Override
  Relation translate(ArrowWindowPythonExec node, NodeContext context, Worker.Operator operator) {
    List<WindowExpression> windows = WindowConverter.callsOf(node);
    List<Attribute> results =
        windows.stream().map(window -> NodeContext.newAttribute(window.dataType(), true)).toList();
    List<Expression> output =
        Scala.list(node.windowExpression()).stream()
            .map(
                column ->
                    WindowConverter.replaceCalls(
                        (Expression) column, window -> results.get(windows.indexOf(window))))
            .toList();
    List<Attribute> kept =
        Scala.list(node.child().output()).stream()
            .filter(
                column ->
                    context.required().contains(column)
                        || output.stream().anyMatch(each -> each.references().contains(column)))
            .toList();
    List<Expression> keys = Scala.list(node.partitionSpec());
    Arguments arguments = new Arguments(node);
    Worker worker = Worker.of(arguments.calls, node.evalType(), operator);
    worker.set(
        "window_bound_types",
        windows.stream()
            .map(window -> isBounded(window) ? "bounded" : "unbounded")
            .collect(Collectors.joining(",")));
    ColumnUdfTask task =
        new ColumnUdfTask(
            ColumnUdfTask.Kind.WINDOW,
            worker,
            arguments.calls,
            GroupKeys.at(kept.size(), keys),
            kept,
            results);
    RDD<ColumnarBatch> input =
        input(
            node.child(),
            context,
            (rows, below) ->
                below.project(
                    windows.stream().anyMatch(PythonWindowConverter::isBounded)
                        ? arguments.withFrames(rows, below)
                        : rows,
                    flat(List.of(kept, keys, arguments.calls.arguments()))));
    Relation evaluated =
        context.readBatches(
            Partitions.map(input, ColumnarBatch.class, task), flat(List.of(kept, results)));
    return context.project(evaluated, flat(List.of(kept, output)));
  }

  private static boolean isBounded(WindowExpression window) {
    return !((SpecifiedWindowFrame) window.windowSpec().frameSpecification()).isUnbounded();
  }

  /** The UDFs' own, after the places in its partition where a bounded frame starts and ends. */
  private static final class Arguments {
    private final UdfCalls calls = new UdfCalls();
    private final WindowPrimitives numbering;
    private final WindowPrimitives frames;

    Arguments(ArrowWindowPythonExec node) {
      numbering = WindowConverter.primitivesOf(node);
      frames = WindowConverter.primitivesOf(node);
      Expression number = WindowFunctions.ranking(new RowNumber(), numbering);
      Expression index = new Subtract(number, new Literal(1, DataTypes.IntegerType));
      for (WindowExpression window : WindowConverter.callsOf(node)) {
        calls.add(
            (PythonUDAF) ((AggregateExpression) window.windowFunction()).aggregateFunction(),
            isBounded(window)
                ? List.of(bound(new Min(index), window), bound(new Max(number), window))
                : List.of());
      }
    }

    Relation withFrames(Relation rows, NodeContext context) {
      Relation numbered = numbering.window(rows, rows.output(), context);
      return frames.window(numbered, rows.output(), context);
    }

    /** An empty frame starts and ends at 0. */
    private Expression bound(AggregateFunction function, WindowExpression window) {
      Expression bound =
          WindowFunctions.result(
              new WindowExpression(function.toAggregateExpression(), window.windowSpec()), frames);
      return new Coalesce(Scala.seq(List.of(bound, new Literal(0, DataTypes.IntegerType))));
    }
  }
}
