package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists, sets, percentiles and sketches. One partition's order is the same in both engines. */
class CollectingAggregateTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("24m");

  private static final String COLLECTIONS =
      """
      collect_list(s), collect_list(wide), collect_list(b) FILTER (WHERE i > 0), collect_list(struct(s, f)),
      collect_set(i), collect_set(l), collect_set(s), collect_set(b), collect_set(f), collect_set(r),
      collect_set(struct(i, array(s))), collect_set(id % 11), collect_set(tinyint(i))""";

  private static final String PERCENTILES =
      """
      median(i), percentile(l, array(0, 0.33, 1)), percentile(d, 0.9) FILTER (WHERE b), percentile(r + 0, 0.7),
      percentile_cont(0.2) WITHIN GROUP (ORDER BY f + 0 DESC), percentile_disc(0.4) WITHIN GROUP (ORDER BY i),
      percentile_approx(l, array(0.9, 0, 0.5, 1), 20), percentile_approx(d, 0.3), percentile_approx(f, 0.5, 7),
      percentile_approx(date_from_unix_date(i), 0.5), percentile(i, array())""";

  /** Two partitions, which reach the final aggregation in order. */
  private static final String PARTS =
      "(SELECT id, id % 2 g, xxhash64(id) % 90000 x FROM range(0, 240000, 1, 2))";

  @BeforeAll
  static void createTable() {
    SQL.table(
        "t",
        """
        SELECT id, int(sqrt(id)) AS g, int(h % 40) AS i, h AS l, h > 0 AS b, repeat(string(h % 30), int(abs(h % 9))) AS s,
          CAST(h % 100000 / 100 AS DECIMAL(9, 2)) AS d, CAST(h AS DECIMAL(30, 3)) AS wide, f, float(f) AS r
        FROM (SELECT *, get(array(0D, -0D, double('NaN'), double('-Inf'), 2147483648D, 1e30D, 9223372036854775807D, -3e9D, 0.5D, h / 7, h / 9), abs(int(h % 11))) AS f
          FROM (SELECT id, IF(id % 7 = 3 OR id BETWEEN 16 AND 24, NULL, xxhash64(id)) AS h FROM range(0, 3000, 1, 1)))""");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void giveSparksResults(boolean byHashing) {
    SQL.set("spark.sql.execution.useObjectHashAggregateExec", byHashing);
    SQL.assertNative(
        "SELECT g, %s, %s, count(*) FROM t GROUP BY g".formatted(COLLECTIONS, PERCENTILES));
    SQL.assertNative("SELECT %s, %s FROM t WHERE id * id < 0".formatted(COLLECTIONS, PERCENTILES));
  }

  @Test
  void mergeAsSparkDoes() {
    for (String sketch : List.of("x, array(0.1, 0.5, 0.99)", "x / 7, 0.4, 50")) {
      SQL.assertNative(
          "SELECT g, percentile_approx(%s) FROM %s GROUP BY g".formatted(sketch, PARTS));
    }
    SQL.assertNative(
        "SELECT g, median(x), collect_set(x % 500), collect_list(x)[70000] FROM "
            + PARTS
            + " GROUP BY g");
    SQL.assertNative("SELECT g, sort_array(collect_list(DISTINCT i)), median(l) FROM t GROUP BY g");
  }

  @Test
  void aPercentileOfZeroHasSparksSign() {
    SQL.assertNative(
        """
        SELECT n, percentile_disc(0) WITHIN GROUP (ORDER BY x), percentile_disc(0) WITHIN GROUP (ORDER BY -x DESC), percentile(float(x), 0)
        FROM (SELECT n, IF(id = 1, -0D, double(id)) x FROM range(0, 800, 1, 1) JOIN VALUES 2, 40, 50, 100, 200, 400, 800 v(n) ON id < n) GROUP BY n""");
  }

  @Test
  void distinctCountsAreSparks() {
    String counts =
        "approx_count_distinct(l), approx_count_distinct(s, 0.3), approx_count_distinct(f) FILTER (WHERE b), approx_count_distinct(wide, 0.1), approx_count_distinct(d, 0.2)";
    SQL.assertSameRows("SELECT g % 4, " + counts + " FROM t GROUP BY 1").assertNativeOperators();
    SQL.assertSameRows("SELECT approx_count_distinct(x) FROM " + PARTS).assertNativeOperators();
  }

  @Test
  void eitherHalfMayBeSparks() {
    SQL.set("spark.sql.legacy.allowNegativeScaleOfDecimal", true);
    // The first keeps the partial aggregation in Spark, and the second's type the final one.
    for (String column : new String[] {"first(i + i)", "1E2BD"}) {
      Outcome outcome =
          SQL.assertSameRows(
              "SELECT %s, %s, %s, approx_count_distinct(s, 0.2) FROM t GROUP BY g"
                  .formatted(column, COLLECTIONS, PERCENTILES));
      assertThat(outcome.assertHas("ColonnadeObjectHashAggregate").sparkOperators())
          .containsOnlyOnce("ObjectHashAggregateExec");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"collect_set(d)", "collect_set(f + 1)", "median(wide)", "percentile(i, 0.5, id)"})
  void whatTheEngineCannotMatchStaysSparks(String call) {
    assertThat(
            SQL.assertSameRows("SELECT " + call + " FROM t")
                .assertHas("ColonnadeScan")
                .sparkOperators())
        .containsOnly("ObjectHashAggregateExec");
  }

  /** The lists are of 8 MB, in 12 MiB for each task. */
  @ParameterizedTest
  @ValueSource(strings = {"GROUP BY id % 3", "WHERE id % 3 = 0"})
  void listsThatBarelyFitKeepTheirOrder(String clause) {
    Outcome outcome =
        SQL.assertNative(
            "SELECT size(l), l[0], l[31234], l[58000], n, f FROM (SELECT collect_list(repeat(md5(string(id)), 4)) l, count(*) n, first(id) f FROM range(0, 180000, 1, 2) %s)"
                .formatted(clause));
    assertThat(outcome.rows()).isNotEmpty();
  }

  @Test
  void manyGroupsSpill() {
    Outcome outcome =
        SQL.assertNative(
            """
            SELECT count(*), sum(size(l)), sum(size(s)), sum(m), sum(a) FROM (SELECT collect_list(md5(string(id))) l,
              collect_set(id % 7) s, median(id) m, percentile_approx(id, 0.5) a FROM range(0, 200000, 1, 2) GROUP BY id % 30000)""");
    assertThat(outcome.metric("spillSize")).isPositive();
  }

  @Test
  void aPercentageThatIsNotANumberFailsAsInSpark() {
    SQL.assertSameError(
        "SELECT percentile_approx(id, double('NaN')) FROM range(5)",
        IllegalArgumentException.class.getName());
  }
}
