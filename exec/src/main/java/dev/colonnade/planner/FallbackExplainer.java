package dev.colonnade.planner;

import dev.colonnade.Settings;
import java.util.List;
import org.apache.spark.sql.ExtendedExplainGenerator;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;

/** Adds a section to EXPLAIN that says which operators stay Spark's, and why. */
public final class FallbackExplainer implements ExtendedExplainGenerator {
  @Override
  public String title() {
    return "Colonnade";
  }

  @Override
  public String generateExtendedInfo(SparkPlan plan) {
    if (!Settings.of(plan.conf()).enabled()) {
      return Settings.ENABLED + " is false.\n";
    }
    // AQE converts a stage only when it starts it, so until then this shows what it would do.
    if (plan instanceof AdaptiveSparkPlanExec adaptive
        && !adaptive.isFinalPlan()
        && adaptive.executedPlan().fastEquals(adaptive.initialPlan())) {
      SparkPlan expected = new ColonnadeRule(plan.session()).convert(adaptive.initialPlan());
      return "Expected plan, which AQE may change:\n"
          + expected.treeString(false, false, plan.conf().maxToStringFields(), false, false)
          + reasons(expected);
    }
    return reasons(plan);
  }

  private static String reasons(SparkPlan plan) {
    List<String> reasons = Fallbacks.ofQuery(plan);
    return (reasons.isEmpty() ? "No operator falls back." : String.join("\n", reasons)) + "\n";
  }
}
