package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.ExpressionTranslator;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

final class BroadcastHashJoinConverter implements OperatorConverter<BroadcastHashJoinExec> {
  @Override
  public Class<BroadcastHashJoinExec> operator() {
    return BroadcastHashJoinExec.class;
  }

  @Override
  public Conversion convert(BroadcastHashJoinExec node, Demand demand, Planner planner) {
    if (node.isNullAwareAntiJoin() && node.leftKeys().exists(ExpressionTranslator::canFail)) {
      return new Conversion.Refused(
          "its key may fail, and Spark evaluates it only if NOT IN meets no null");
    }
    return Joins.refusal(node, node.leftKeys())
        .orElseGet(
            () ->
                Joins.convertBroadcast(
                    withPruningConverted(node, planner), node.buildSide(), demand, planner));
  }

  /** Under AQE, pruning's broadcast is a stage of its own and is converted as one. */
  private static SparkPlan withPruningConverted(BroadcastHashJoinExec node, Planner planner) {
    return Joins.buildChild(node, node.buildSide()) instanceof BroadcastExchangeExec
        ? PruningBroadcasts.convert(node, planner)
        : node;
  }
}
