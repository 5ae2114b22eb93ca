package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec$;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.collection.immutable.Seq;

/**
 * Replaces a sort-merge join and its two sorts by a hash join of the same partitions. If something
 * relies on its order, the probe side keeps its sort, and the join keeps that side's order.
 */
final class SortMergeJoinConverter implements OperatorConverter<SortMergeJoinExec> {
  @Override
  public Class<SortMergeJoinExec> operator() {
    return SortMergeJoinExec.class;
  }

  @Override
  public Conversion convert(SortMergeJoinExec node, Demand demand, Planner planner) {
    Seq<Expression> keys = HashJoin.normalizeJoinKeys(node.leftKeys(), node.rightKeys())._1();
    return Joins.refusal(node, keys).orElseGet(() -> asHashJoin(node, demand, planner));
  }

  private static Conversion asHashJoin(SortMergeJoinExec node, Demand demand, Planner planner) {
    boolean keepsOrder = demand.ordered() && node.outputOrdering().nonEmpty();
    // The keys of an inner join are equal, so the order of either side will do.
    boolean buildsLeft =
        (keepsOrder && !(node.joinType() instanceof InnerLike))
            ? node.joinType() instanceof RightOuter$
            : SizeEstimates.bytes(node.left()) < SizeEstimates.bytes(node.right());
    BuildSide side = buildsLeft ? BuildLeft$.MODULE$ : BuildRight$.MODULE$;
    ShuffledHashJoinExec join =
        ShuffledHashJoinExec$.MODULE$.apply(
            node.leftKeys(),
            node.rightKeys(),
            node.joinType(),
            side,
            node.condition(),
            keepsOrder && !buildsLeft ? node.left() : withoutSort(node.left()),
            keepsOrder && buildsLeft ? node.right() : withoutSort(node.right()),
            node.isSkewJoin());
    return Joins.convert(join, side, OptionalSide.of(node), keepsOrder, planner);
  }

  private static SparkPlan withoutSort(SparkPlan input) {
    return input instanceof SortExec sort && !sort.global() ? sort.child() : input;
  }
}
