package dev.colonnade.planner;

import dev.colonnade.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import scala.Option;

/**
 * Guesses the size of a plan's output, to choose which side of a join to build. Spark's own guess
 * for a join is the product of its inputs, whereas most give about the rows of the larger one.
 */
final class SizeEstimates {
  private SizeEstimates() {}

  static double bytes(SparkPlan plan) {
    List<SparkPlan> children = Scala.list(plan.children());
    if (children.isEmpty()) {
      return statistics(plan)
          .map(known -> known.sizeInBytes().doubleValue())
          .getOrElse(() -> Double.MAX_VALUE);
    }
    if (!(plan instanceof BaseJoinExec join)) {
      return children.stream().mapToDouble(SizeEstimates::rows).sum() * rowBytes(plan);
    }
    double leftRows = rows(join.left());
    boolean filtersLeft = LeftExistence.unapply(join.joinType()).isDefined();
    return (filtersLeft ? leftRows : Math.max(leftRows, rows(join.right()))) * rowBytes(plan);
  }

  private static Option<Statistics> statistics(SparkPlan leaf) {
    return leaf instanceof QueryStageExec stage && stage.isMaterialized()
        ? stage.computeStats()
        : leaf.logicalLink().map(logical -> logical.stats());
  }

  private static double rows(SparkPlan plan) {
    return bytes(plan) / rowBytes(plan);
  }

  private static double rowBytes(SparkPlan plan) {
    return Long.BYTES
        + Scala.list(plan.output()).stream()
            .mapToDouble(column -> column.dataType().defaultSize())
            .sum();
  }
}
