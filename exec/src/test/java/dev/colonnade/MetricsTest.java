package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.plan.ColonnadeOperator;
import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("16m");

  private static long gauge(String name) {
    return (Long)
        SparkEnv.get()
            .metricsSystem()
            .getSourcesByName("plugin." + ColonnadePlugin.class.getName())
            .head()
            .metricRegistry()
            .getGauges()
            .get(name)
            .getValue();
  }

  @Test
  void everyOperatorHasItsMetricsAndSpillsReachTheExecutorsGauge() {
    long before = gauge("spilledBytes");
    Outcome outcome =
        SQL.run(
                spark ->
                    spark.sql(
                        "SELECT max(n) FROM (SELECT count(*) n FROM range(0, 1500000, 1, 1) WHERE id % 9 > 0 GROUP BY hash(id), -id)"))
            .rethrow()
            .assertWhollyNative();
    assertThat(outcome.nodes())
        .filteredOn(ColonnadeOperator.class::isInstance)
        .allSatisfy(
            node -> {
              assertThat(node.longMetric("numOutputRows").value()).isPositive();
              assertThat(node.metrics().contains("nativeTime")).isTrue();
              assertThat(node.metrics().contains("peakMemory")).isTrue();
            });
    assertThat(outcome.metric("spillSize")).isPositive();
    assertThat(gauge("spilledBytes")).isGreaterThan(before);
  }

  @Test
  void thePoolsReportWhatIsHeldNow() {
    UDF2<String, Long, Long> reader = (name, id) -> gauge(name);
    SQL.spark().udf().register("gauge", reader, DataTypes.LongType);
    String query =
        """
        SELECT /*+ BROADCAST(b) */ gauge('executionBytes', a.id + b.id) > 0, gauge('joinTableBytes', a.id + b.id) > 0
        FROM range(0, 9, 1, 1) a JOIN range(1) b ON a.id = b.id""";
    assertThat(SQL.run(spark -> spark.sql(query)).rethrow().rows()).containsExactly("[true, true]");
    assertThat(gauge("executionBytes") + gauge("joinTableBytes")).isZero();

    long before = gauge("cacheBytes");
    Dataset<Row> table = SQL.spark().range(1000).selectExpr("xxhash64(id)");
    table.persist(StorageLevel.OFF_HEAP()).count();
    assertThat(gauge("cacheBytes") - before).isBetween(8000L, 9000L);
    table.unpersist(true);
    assertThat(gauge("cacheBytes")).isEqualTo(before);
  }

  @Test
  void aJobIsNamedAfterTheCodeThatCollectsIt() throws TimeoutException {
    SparkContext spark = SQL.spark().sparkContext();
    assertThat(SQL.spark().sql("SELECT id + 1 FROM range(5)").collectAsList()).hasSize(5);
    spark.listenerBus().waitUntilEmpty();
    assertThat(spark.statusStore().jobsList(null).head().name())
        .startsWith("collectAsList at MetricsTest.java");
  }
}
