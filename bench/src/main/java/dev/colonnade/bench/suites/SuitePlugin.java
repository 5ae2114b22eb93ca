package dev.colonnade.bench.suites;

import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/** Changes settings that the suites, or our own plugin, would set over a system property. */
public final class SuitePlugin implements SparkPlugin {
  static final String FOLDS_PROPERTY = "colonnade.suites.folds";

  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String EXCLUDED_RULES = "spark.sql.optimizer.excludedRules";

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        SparkConf conf = spark.conf();
        conf.remove("spark.sql.extendedExplainProviders");
        if (!Boolean.getBoolean(FOLDS_PROPERTY)) {
          String rule = "org.apache.spark.sql.catalyst.optimizer.ConstantFolding";
          conf.set(EXCLUDED_RULES, rule + "," + conf.get(EXCLUDED_RULES, ""));
          conf.set(EXTENSIONS, NeededFolding.class.getName() + "," + conf.get(EXTENSIONS, ""));
        }
        return Map.of();
      }
    };
  }

  @Override
  public @Nullable ExecutorPlugin executorPlugin() {
    return null;
  }
}
