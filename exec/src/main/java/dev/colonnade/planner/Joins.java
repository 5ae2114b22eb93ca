package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.exchange.ColonnadeBroadcastExchange;
import dev.colonnade.plan.ColonnadeOperator;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.RelTranslator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import scala.collection.immutable.Seq;

/** What the converters of all the joins share. */
final class Joins {
  private Joins() {}

  static boolean isLeft(BuildSide side) {
    return side instanceof BuildLeft$;
  }

  /** Why the engine can't run the join on these keys, which have had their collations resolved. */
  static Optional<Conversion> refusal(BaseJoinExec join, Seq<Expression> keys) {
    if (JoinTranslator.typeOf(join.joinType()).isEmpty() && !isSingle(join)) {
      return refuse("the engine has no " + join.joinType().sql() + " join");
    }
    if (!((SparkPlan) join).expressions().forall(Expression::deterministic)) {
      return refuse("its condition is nondeterministic");
    }
    return Scala.list(keys).stream()
        .map(Expression::dataType)
        .filter(type -> !BatchSchema.isTransparent(type))
        .findFirst()
        .flatMap(type -> refuse("the engine can't compare keys of type " + type.simpleString()));
  }

  /**
   * The join, run natively over its children.
   *
   * @param keepsOrder whether its rows must come in the order of the side that isn't built
   */
  static Conversion convert(
      SparkPlan join, BuildSide side, OptionalSide optional, boolean keepsOrder, Planner planner) {
    return over(
        join,
        side,
        optional,
        planner.pipelineInput(buildChild(join, side), Demand.UNORDERED),
        keepsOrder,
        planner);
  }

  /** The same, for a join whose build side is a broadcast. */
  static Conversion convertBroadcast(
      SparkPlan join, BuildSide side, Demand demand, Planner planner) {
    SparkPlan build = planner.pipelineInput(buildChild(join, side), Demand.UNORDERED);
    if (ColonnadeBroadcastExchange.behind(build).isEmpty()) {
      return new Conversion.Refused("so does its broadcast");
    }
    return over(join, side, OptionalSide.of(join), build, demand.ordered(), planner);
  }

  static SparkPlan buildChild(SparkPlan join, BuildSide side) {
    return join.children().apply(isLeft(side) ? 0 : 1);
  }

  private static Conversion over(
      SparkPlan join,
      BuildSide side,
      OptionalSide optional,
      SparkPlan build,
      boolean keepsOrder,
      Planner planner) {
    Demand demand = keepsOrder ? Demand.ORDERED : Demand.UNORDERED;
    SparkPlan probe = planner.pipelineInput(join.children().apply(isLeft(side) ? 1 : 0), demand);
    List<SparkPlan> inputs = isLeft(side) ? List.of(build, probe) : List.of(probe, build);
    RelTranslator<SparkPlan> translator =
        isSingle((BaseJoinExec) join)
            ? new SingleJoinTranslator()
            : new JoinTranslator(isLeft(side), optional);
    return new Conversion.Native(
        new ColonnadeOperator(join.withNewChildren(Scala.seq(inputs)), translator, demand));
  }

  private static boolean isSingle(BaseJoinExec join) {
    return join.joinType() instanceof LeftSingle$;
  }

  private static Optional<Conversion> refuse(String reason) {
    return Optional.of(new Conversion.Refused(reason));
  }
}
