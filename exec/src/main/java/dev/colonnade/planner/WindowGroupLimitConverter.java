package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.DataTypes;

/**
 * A group limit is a ranking, which streams, and a filter. Spark's also lets through the first row
 * beyond a rank, for the filter above its window to drop.
 */
final class WindowGroupLimitConverter
    implements OperatorConverter<WindowGroupLimitExec>, RelTranslator<WindowGroupLimitExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<WindowGroupLimitExec> operator() {
    return WindowGroupLimitExec.class;
  }

  @Override
  public Conversion convert(WindowGroupLimitExec node, Demand demand, Planner planner) {
    WindowPrimitives primitives = primitivesOf(node);
    WindowFunctions.ranking(node.rankLikeFunction(), primitives);
    return primitives
        .refusal()
        .<Conversion>map(Conversion.Refused::new)
        .orElseGet(() -> planner.operator(node, this, demand, Demand.ORDERED));
  }

  @Override
  public Relation translate(WindowGroupLimitExec node, NodeContext context) {
    WindowPrimitives primitives = primitivesOf(node);
    Expression rank = WindowFunctions.ranking(node.rankLikeFunction(), primitives);
    Relation input = context.input(node.child(), context.required().$plus$plus(node.references()));
    List<Attribute> kept = input.output().stream().filter(context.required()::contains).toList();
    return context.filter(
        primitives.window(input, kept, context),
        List.of(new LessThanOrEqual(rank, new Literal(node.limit(), DataTypes.IntegerType))),
        context.required());
  }

  private static WindowPrimitives primitivesOf(WindowGroupLimitExec node) {
    return new WindowPrimitives(Scala.list(node.partitionSpec()), Scala.list(node.orderSpec()));
  }
}
