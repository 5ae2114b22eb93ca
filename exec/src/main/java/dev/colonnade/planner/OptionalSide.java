package dev.colonnade.planner;

import dev.colonnade.keyfilter.KeyFilterJoins;
import dev.colonnade.substrait.ExpressionTranslator;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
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
    if (node instanceof HashJoin hash && skipsItsStream(node)) {
      return Joins.isLeft(hash.buildSide()) ? RIGHT : LEFT;
    }
    return NEITHER;
  }

  private static boolean skipsItsStream(SparkPlan join) {
    // Once NOT IN has met a null, Spark reads the stream but evaluates none of its keys.
    boolean sparesKeys =
        join instanceof BroadcastHashJoinExec hash
            && hash.isNullAwareAntiJoin()
            && hash.leftKeys().exists(ExpressionTranslator::canFail);
    return sparesKeys || KeyFilterJoins.isOne(join) || !SparkOperators.generatesCode(join);
  }
}
