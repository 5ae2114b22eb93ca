package dev.colonnade.planner;

import dev.colonnade.keyfilter.KeyFilterJoins;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/**
 * The side of a join that Spark leaves unread when the other one is empty. Its errors then aren't
 * raised, while those of any other side are.
 */
enum OptionalSide {
  NEITHER,
  LEFT,
  RIGHT;

  static OptionalSide of(SparkPlan node) {
    if (node instanceof SortMergeJoinExec merge) {
      if (merge.joinType() instanceof FullOuter$ || !SparkOperators.generatesCode(merge)) {
        return NEITHER;
      }
      return merge.joinType() instanceof RightOuter$ ? LEFT : RIGHT;
    }
    if (node instanceof HashJoin hash
        && (KeyFilterJoins.isOne(node) || !SparkOperators.generatesCode(node))) {
      return Joins.isLeft(hash.buildSide()) ? RIGHT : LEFT;
    }
    return NEITHER;
  }
}
