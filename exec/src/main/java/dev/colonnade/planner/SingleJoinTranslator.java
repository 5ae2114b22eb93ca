package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.plan.ColonnadeOperator;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RaiseError;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.types.DataTypes;

/**
 * The join of a correlated scalar subquery: a left join that keeps its order, and Spark's error for
 * a left row with two matches.
 */
record SingleJoinTranslator() implements RelTranslator<SparkPlan> {
  @Override
  public boolean spills() {
    return true;
  }

  @Override
  public Relation translate(SparkPlan node, NodeContext context) {
    BaseJoinExec join = (BaseJoinExec) node;
    Attribute number = NodeContext.newAttribute(DataTypes.LongType, true);
    SparkPlan left =
        Fragments.of(
            Fragments.with(Scala.list(join.left().output()), number),
            inner ->
                Fragments.numbered(
                    inner.input(join.left(), inner.required().$minus(number)), number, inner));
    SparkPlan outer = asLeftOuter(node.withNewChildren(Scala.seq(List.of(left, join.right()))));
    Relation pairs =
        context.input(
            new ColonnadeOperator(
                outer, new JoinTranslator(false, OptionalSide.NEITHER), Demand.ORDERED),
            context.required().$plus(number));

    WindowPrimitives primitives = new WindowPrimitives(List.of(number), List.of());
    Expression matches = WindowFunctions.count(List.of(), Frame.PARTITION, primitives);
    Expression isSingle =
        new If(new GreaterThan(matches, WindowFunctions.number(1)), error(), Literal.TrueLiteral());
    return context.filter(
        primitives.window(pairs, pairs.output(), context), List.of(isSingle), context.required());
  }

  private static SparkPlan asLeftOuter(SparkPlan join) {
    return join.makeCopy(
        IntStream.range(0, join.productArity())
            .mapToObj(join::productElement)
            .map(argument -> argument instanceof JoinType ? LeftOuter$.MODULE$ : argument)
            .toArray());
  }

  private static Expression error() {
    GenericArrayData none = new GenericArrayData(new Object[0]);
    return new RaiseError(
        Literal.create("SCALAR_SUBQUERY_TOO_MANY_ROWS", DataTypes.StringType),
        new Literal(
            new ArrayBasedMapData(none, none),
            DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType)),
        DataTypes.BooleanType);
  }
}
