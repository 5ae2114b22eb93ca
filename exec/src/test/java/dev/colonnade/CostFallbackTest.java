package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stays Spark's because running it natively wouldn't pay. */
class CostFallbackTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness();

  private static final String STACKED = "(SELECT stack(3, id, -id) v FROM t)";

  @BeforeAll
  static void createTables() {
    SQL.table(
        "t",
        "SELECT id, string(id % 7) s, array(id, 1) a, parse_json(string(id)) x FROM range(0, 900, 1, 2)");
    SQL.execute("CREATE TABLE j USING json AS SELECT id, s FROM t");
  }

  @BeforeEach
  void weighCosts() {
    SQL.weighCosts();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lightWorkOnSparksRowsStaysSparks(boolean adaptive) {
    SQL.set("spark.sql.adaptive.enabled", adaptive);
    String query = "SELECT sum(v + 1) FROM " + STACKED + " WHERE v > 0";
    assertThat(SQL.assertSameRows(query).assertHas("ColonnadeScan").sparkOperators())
        .containsExactly(
            "HashAggregateExec",
            "ShuffleExchangeExec",
            "HashAggregateExec",
            "FilterExec",
            "GenerateExec");
    assertThat(SQL.spark().sql("EXPLAIN " + query).first().getString(0))
        .contains("Filter runs in Spark: conversions would cost more");

    Outcome union =
        SQL.assertSameRows("SELECT id + 1 FROM j UNION ALL SELECT id FROM j WHERE s > '3'");
    assertThat(union.nodes()).noneMatch(node -> node.nodeName().startsWith("Colonnade"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatSparkFusesWithItsGeneratorStaysSparks(boolean adaptive) {
    SQL.set("spark.sql.adaptive.enabled", adaptive);
    Outcome grouped = SQL.assertSameRows("SELECT v % 9, count(*) FROM " + STACKED + " GROUP BY 1");
    assertThat(grouped.assertHas("ColonnadeHashAggregate").sparkOperators())
        .containsExactly("HashAggregateExec", "ProjectExec", "GenerateExec");
    Outcome joined =
        SQL.assertSameRows(
            "SELECT /*+ BROADCAST(t) */ max(t.id), count(*) FROM " + STACKED + " JOIN t ON v = id");
    assertThat(joined.assertHas("ColonnadeBroadcastExchange").sparkOperators())
        .contains("BroadcastHashJoinExec", "GenerateExec");
  }

  @Test
  void groupingPaysForConvertingASourcesRows() {
    assertThat(SQL.assertSameRows("SELECT s, count(*), max(id) FROM j GROUP BY s").sparkOperators())
        .containsExactly("FileSourceScanExec");
  }

  @Test
  void heavyWorkStartsAboveIt() {
    Outcome outcome = SQL.assertSameRows("SELECT id, s FROM j WHERE id > 5 SORT BY s");
    assertThat(outcome.assertHas("ColonnadeSort").sparkOperators())
        .containsExactly("FilterExec", "FileSourceScanExec");
  }

  @Test
  void aJoinThatFoundNoRowsLeavesNothingToConvert() {
    Outcome outcome =
        SQL.assertSameRows("SELECT count(*) FROM t JOIN t u ON t.id = u.id WHERE u.id * u.id < 0");
    assertThat(outcome.assertHas("EmptyRelation").sparkOperators()).isEmpty();
  }

  @Test
  void aJvmCallAloneCostsNoOperator() {
    SQL.assertSameRows(
            "SELECT soundex(s), java_method('java.lang.Long', 'toOctalString', id) FROM t")
        .assertNativeOperators();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id + 1 FROM j TABLESAMPLE (30 PERCENT) REPEATABLE (7)",
        "SELECT /*+ COALESCE(1) */ id + 1 FROM j",
        "SELECT count(*) FROM (SELECT id FROM j LIMIT 20)",
        "SELECT x, id FROM t WHERE id > 3",
        "SELECT count(x) FROM t"
      })
  void eachLightOperatorGoesBackWhole(String query) {
    assertThat(SQL.assertSameRows(query).sparkOperators()).contains("FileSourceScanExec");
    SQL.set(Settings.DISABLE, "CostFallback");
    assertThat(SQL.assertSameRows(query).sparkOperators()).isSubsetOf("FileSourceScanExec");
  }

  @Test
  void longDecimalsPayForTheirConversions() {
    assertThat(
            SQL.assertSameRows("SELECT sum(CAST(id AS DECIMAL(30, 2)) * 1.5 + 1) FROM j")
                .sparkOperators())
        .containsExactly("FileSourceScanExec");
  }

  @Test
  void aScanThatGoesBackIsStillPruned() {
    SQL.execute(
        "CREATE TABLE p USING parquet PARTITIONED BY (k) AS SELECT /*+ COALESCE(1) */ x, id % 5 k FROM t");
    Outcome outcome =
        SQL.assertSameRows("SELECT /*+ BROADCAST(t) */ p.x FROM p JOIN t ON k = id WHERE s = '2'");
    assertThat(outcome.nodes())
        .filteredOn(FileSourceScanExec.class::isInstance)
        .extracting(scan -> scan.longMetric("numFiles").value())
        .containsExactly(1L);
  }

  @Test
  void anAggregateOfAThousandColumnsIsNative() {
    String sums =
        IntStream.range(0, 1000)
            .mapToObj("sum(id + %d)"::formatted)
            .collect(Collectors.joining(", "));
    SQL.assertNative("SELECT " + sums + " FROM t");
  }

  @Test
  void whatIsWhollyNativeStaysSo() {
    String columns =
        IntStream.range(0, 1000).mapToObj("id + %d"::formatted).collect(Collectors.joining(", "));
    SQL.assertNative("SELECT " + columns + " FROM t WHERE id < 9");
    SQL.assertNative("SELECT a[0], id FROM t WHERE id > 3");
  }
}
