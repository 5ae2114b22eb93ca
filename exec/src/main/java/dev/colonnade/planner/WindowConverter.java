package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowExecBase;

/** A window becomes the engine's primitives, with a projection below and one above. */
final class WindowConverter implements OperatorConverter<WindowExec>, RelTranslator<WindowExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<WindowExec> operator() {
    return WindowExec.class;
  }

  @Override
  public Conversion convert(WindowExec node, Demand demand, Planner planner) {
    return refusal(node)
        .<Conversion>map(Conversion.Refused::new)
        .orElseGet(() -> planner.operator(node, this, demand, Demand.ORDERED));
  }

  @Override
  public Relation translate(WindowExec node, NodeContext context) {
    WindowPrimitives primitives = primitivesOf(node);
    List<Expression> results = new ArrayList<>();
    for (NamedExpression column : Scala.list(node.windowExpression())) {
      if (context.required().contains(column)) {
        results.add(
            replaceCalls((Expression) column, call -> WindowFunctions.result(call, primitives)));
      }
    }
    Relation input = context.input(node.child(), context.required().$plus$plus(node.references()));
    List<Attribute> passed = input.output().stream().filter(context.required()::contains).toList();
    // The default of a lead or a lag is evaluated above, for just the rows that need it.
    AttributeSet used = context.required().$plus$plus(AttributeSet.apply(Scala.seq(results)));
    List<Attribute> kept = input.output().stream().filter(used::contains).toList();
    return context.project(
        primitives.window(input, kept, context),
        Stream.<Expression>concat(passed.stream(), results.stream()).toList());
  }

  @Override
  public boolean spills() {
    return true;
  }

  private static Optional<String> refusal(WindowExec node) {
    List<WindowExpression> calls = callsOf(node);
    Optional<String> reason =
        calls.stream()
            .flatMap(call -> WindowFunctions.refusal(call, Scala.list(node.orderSpec())).stream())
            .findFirst();
    if (reason.isPresent()) {
      return reason;
    }
    // Which keys are compared depends on the primitives.
    WindowPrimitives primitives = primitivesOf(node);
    calls.forEach(call -> WindowFunctions.result(call, primitives));
    return primitives.refusal();
  }

  static List<WindowExpression> callsOf(WindowExecBase node) {
    return Scala.list(node.windowExpression()).stream()
        .flatMap(column -> callsIn((Expression) column))
        .toList();
  }

  static WindowPrimitives primitivesOf(WindowExecBase node) {
    return new WindowPrimitives(Scala.list(node.partitionSpec()), Scala.list(node.orderSpec()));
  }

  private static Stream<WindowExpression> callsIn(Expression expression) {
    return expression instanceof WindowExpression call
        ? Stream.of(call)
        : Scala.list(expression.children()).stream().flatMap(WindowConverter::callsIn);
  }

  static Expression replaceCalls(
      Expression expression, Function<WindowExpression, Expression> result) {
    return expression instanceof WindowExpression call
        ? result.apply(call)
        : expression.mapChildren(child -> replaceCalls(child, result));
  }
}
