package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;

/** A join with no keys is a hash join in which all rows have the same one. */
final class NestedLoopJoinConverter implements OperatorConverter<BroadcastNestedLoopJoinExec> {
  @Override
  public Class<BroadcastNestedLoopJoinExec> operator() {
    return BroadcastNestedLoopJoinExec.class;
  }

  @Override
  public Conversion convert(BroadcastNestedLoopJoinExec node, Demand demand, Planner planner) {
    if (keepsBroadcastRows(node.joinType(), Joins.isLeft(node.buildSide()))) {
      return new Conversion.Refused("no one task knows which rows of its broadcast have a match");
    }
    return Joins.refusal(node, node.leftKeys())
        .orElseGet(() -> Joins.convertBroadcast(node, node.buildSide(), demand, planner));
  }

  private static boolean keepsBroadcastRows(JoinType type, boolean broadcastsLeft) {
    return type instanceof FullOuter$
        || !(type instanceof InnerLike || broadcastsLeft == (type instanceof RightOuter$));
  }
}
