package dev.colonnade.planner;

import dev.colonnade.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/**
 * Why operators stayed Spark's, kept on the operators themselves so that it follows their copies.
 */
final class Fallbacks {
  private static final TreeNodeTag<String> REASON = new TreeNodeTag<>("colonnade.fallback");

  private Fallbacks() {}

  static void record(SparkPlan node, String reason) {
    if (!SparkOperators.isScaffolding(node)) {
      node.setTagValue(REASON, node.nodeName().strip() + " runs in Spark: " + reason);
    }
  }

  /** Those of the plan's own nodes, without finished stages and subqueries. */
  static List<String> ofStage(SparkPlan plan) {
    List<String> reasons = new ArrayList<>();
    collect(plan, false, reasons);
    return reasons;
  }

  static List<String> ofQuery(SparkPlan plan) {
    List<String> reasons = new ArrayList<>();
    collect(plan, true, reasons);
    return reasons.stream().distinct().toList();
  }

  private static void collect(SparkPlan node, boolean wholeQuery, List<String> reasons) {
    if (!Transitions.isOurs(node)) {
      node.getTagValue(REASON).foreach(reasons::add);
    }
    List<SparkPlan> below = new ArrayList<>(Scala.list(node.children()));
    if (wholeQuery) {
      below.addAll(Scala.list(node.subqueries()));
      if (node instanceof AdaptiveSparkPlanExec adaptive) {
        below.add(adaptive.executedPlan());
      } else if (node instanceof QueryStageExec stage) {
        below.add(stage.plan());
      }
    }
    below.forEach(next -> collect(next, wholeQuery, reasons));
  }
}
