package dev.colonnade;

import dev.colonnade.testing.SqlHarness;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An operator evaluates an expression for the rows that Spark does, and so fails on the same ones.
 */
class EvaluationOrderTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("256m");

  /** The row whose id is 0 has all the nulls. */
  @BeforeAll
  static void createTable() {
    SQL.table(
        "t",
        "SELECT id, int(id % 4) k, nullif(id, 0) a, nullif(id + 1, 1) b, int(nullif(id, 0)) n, array(id, id + 1) list FROM range(0, 8, 1, 1)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM (SELECT id, rand(1) r, 10 / id x FROM range(3)) WHERE id > 0",
        "SELECT x, b.id FROM (SELECT id, 10 / id x FROM range(900)) a JOIN (SELECT /*+ BROADCAST */ id FROM range(1, 5)) b USING (id)",
        "SELECT /*+ BROADCAST(b, c) */ x FROM (SELECT id, 10 / id x FROM range(900)) a JOIN range(5) b USING (id) LEFT SEMI JOIN range(1, 4) c USING (id)",
        "SELECT /*+ BROADCAST(b) */ IF(b.id > 0, x, 0) FROM (SELECT id, 10 / id x FROM range(900)) a JOIN range(5) b USING (id)",
        "SELECT /*+ BROADCAST(b) */ x FROM (SELECT id, 10 / id x FROM range(900)) a LEFT JOIN range(5) b USING (id) WHERE b.id IS NULL AND (x > 1 OR b.id > 9)",
        "SELECT x FROM (SELECT id, 10 / id x FROM range(0, 900, 1, 1) LIMIT 9) WHERE id > 0",
        "SELECT sum(x) FROM (SELECT 10 / id x FROM range(0, 900, 1, 1) LIMIT 9 OFFSET 1)"
      })
  void aColumnCannotFailOnRowsThatAreDroppedBeforeItIsUsed(String query) {
    SQL.assertSameRows(query).assertNativeOperators();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /*+ BROADCAST(b) */ x, y FROM (SELECT id, 10 / id + 1 x, 10 / id + 2 y FROM range(900)) a JOIN range(1, 5) b USING (id)",
        "SELECT /*+ BROADCAST(b) */ IF(b.id > 0, x * x, 0) FROM (SELECT id, 10 / id x FROM range(900)) a JOIN range(5) b USING (id)",
        "SELECT /*+ BROADCAST(b) */ x FROM (SELECT id, 10 / id x, transform(array(id), e -> e) y FROM range(900)) a JOIN range(1, 5) b ON a.id = b.id + size(y) - 1"
      })
  void aColumnFailsOnDroppedRowsWhereSparkComputesItEarly(String query) {
    SQL.assertSameError(query, "DIVIDE_BY_ZERO").assertNativeOperators();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, sum(k) / sum(id) FROM t GROUP BY id HAVING sum(id) <> 0",
        "SELECT id, 1 / sum(id), 2 * (1 / sum(id)) FROM t GROUP BY id HAVING sum(id) > 0",
        "SELECT /*+ BROADCAST(r) */ g.* FROM (SELECT id, 1 / sum(id) FROM t GROUP BY id) g JOIN range(1, 4) r USING (id)",
        "SELECT id, max(a) + 1 / sum(id), min(a) + 1 / sum(id) FROM t GROUP BY id",
        "SELECT id, sum(id) c, sum(id) / 2 r FROM t GROUP BY id HAVING c > r AND c + r IS NOT NULL",
        "SELECT id, max(a) z, 10 / sum(id) r FROM t GROUP BY id HAVING z > r",
        "SELECT count(*) FILTER (WHERE a > 0 AND 1 / id > 0) FROM t",
        "SELECT max(1 / id) FILTER (WHERE id > 0) FROM t",
        "SELECT count(a, 1 / id), count(a, 1 / id, b) FROM t",
        "SELECT count(a, 1 / id) FILTER (WHERE k > 1), count(a, 1 / id) FILTER (WHERE k > 2) FROM t",
        "SELECT regr_count(a, 1 / id), regr_count(a, 1 / id) FILTER (WHERE k > 2) FROM t GROUP BY k",
        "SELECT count(a, 1 / id, IF(id > 0, 1 / id, NULL), IF(id > 0, 1 / id, NULL)) FILTER (WHERE k >= 0) FROM t",
        "SELECT count(id + 9223372036854775807, nullif(id, 1)), count(id + 9223372036854775807, nullif(id, 2)) FROM range(3)",
        "SELECT sum(id) FILTER (WHERE a + 1 / id > 0), count(*) FILTER (WHERE b + 1 / id > 0) FROM t",
        "SELECT collect_list(a + 1 / id), collect_list(b + 1 / id) FROM t",
        "SELECT count(DISTINCT a + 1 / id), count(DISTINCT b + 1 / id) FROM t",
        "SELECT explode(array(a + 1 / id, b + 1 / id)) FROM t",
        "SELECT id FROM t WHERE regexp_replace(string(a), string(1 / id), string(1 / id)) IS NULL",
        "SELECT IF(k < 3, split(string(a) || string(1 / id), string(1 / id)), NULL) FROM t",
        "SELECT array_join(array(string(1 / id)), ',', NULL) FROM t",
        "SELECT id FROM t WHERE 1 / (id + 1) < 1 AND 1 / id > 0 AND exists(list, x -> x > 1)",
        "SELECT /*+ BROADCAST(r) */ l.x, l.b + 1 / l.id FROM (SELECT id, k, b, a + 1 / id x FROM t) l JOIN t r USING (k)",
        "SELECT /*+ BROADCAST(r) */ l.id, r.id FROM t l LEFT JOIN t r ON l.n = r.n AND int(1 DIV l.id) = r.k",
        "SELECT /*+ BROADCAST(r) */ l.id, r.id FROM t l LEFT JOIN t r ON l.a + 1 / l.id = r.n AND l.b + 1 / l.id = r.k"
      })
  void aBadRowThatSparkSpares(String query) {
    SQL.assertSameRows(query).assertNativeOperators();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a + 1 / id, b + 1 / id FROM t",
        "SELECT sum(a + 1 / id), max(b + 1 / id) FROM t",
        "SELECT id, max(a) m, 10 / sum(id) r FROM t GROUP BY id HAVING r < m",
        "SELECT avg(1 / id) FILTER (WHERE id > 0) FROM t",
        "SELECT count(1 / id, a) FILTER (WHERE id > 0), count(1 / id, b) FILTER (WHERE id > 1) FROM t",
        "SELECT avg(1 / ((id - 1) * (id - 1))) FILTER (WHERE id <> 1) FROM t",
        "SELECT count(*) FILTER (WHERE a IS NOT NULL AND 1 / id > 0) FROM t",
        "SELECT id FROM t WHERE (a > 0 OR b > 0) AND 1 / id > 0 AND exists(list, x -> x > 1)",
        "SELECT id FROM t WHERE a + 1 / id > 0 OR b + 1 / id > 0 OR exists(list, x -> x > 1)",
        "SELECT /*+ BROADCAST(r) */ x, l.a + 1 / l.id, l.b + 1 / l.id FROM (SELECT *, id + 1 x FROM t) l JOIN t r USING (k)"
      })
  void aBadRowThatSparkMeets(String query) {
    // AQE would leave the stages after the failed one unconverted.
    SQL.set("spark.sql.adaptive.enabled", false);
    SQL.assertSameError(query, "DIVIDE_BY_ZERO").assertNativeOperators();
  }

  /** NULLIF makes Spark give a decimal sum the id of its unscaled value. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, sum(nullif(1.5, d)), 60 / sum(id), 60 DIV max(id) FROM %s GROUP BY k HAVING sum(id) > 4",
        "SELECT k, sum(nullif(d, 2)) s, 60 / sum(nullif(d, 2)) FROM %s GROUP BY k HAVING s > 4",
        "SELECT k, avg(nullif(d, 2)), 60 / sum(id) FROM %s GROUP BY k HAVING count(*) > 1 AND sum(nullif(d, 3)) > 4",
        "SELECT /*+ BROADCAST(r) */ * FROM (SELECT k, sum(nullif(d, 2)) s FROM %s GROUP BY k) JOIN range(3) r ON k = r.id"
      })
  void aMovedColumnMayHaveItsInputsId(String query) {
    SQL.assertNative(query.formatted("(SELECT *, CAST(id AS DECIMAL(6, 1)) d FROM t)"));
  }

  /** The optimizer learns that a field can't be null, and doesn't tell the references above it. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /*+ BROADCAST(r) */ * FROM (SELECT id, s, n + 1 x FROM (SELECT *, row_number() OVER (ORDER BY id) n FROM (SELECT id, struct(id, to_date('2020-01-01') d) s FROM t))) JOIN range(1, 5) r USING (id)",
        "SELECT sum(x), collect_list(s) FROM (SELECT s, 10 / e x FROM (SELECT array(int('1'), k) s, array(id + 1) l FROM t) LATERAL VIEW explode(l) v AS e LIMIT 99)",
        "SELECT /*+ BROADCAST(r) */ * FROM (SELECT id, s, 10 / n x FROM (SELECT *, row_number() OVER (ORDER BY id) n FROM (SELECT p.id, struct(q.id) s FROM range(8) p LEFT JOIN range(8) q ON p.id = q.id WHERE q.id > 0))) JOIN range(1, 5) r USING (id)"
      })
  void aReferenceMayHaveAnOutdatedType(String query) {
    SQL.assertSameRows(query).assertNativeOperators();
  }

  @Test
  void movedColumnsShareNothingWhenSparkComputesThem() {
    SQL.set(Settings.DISABLE, "Project");
    SQL.assertSameRows(
            "SELECT id, max(a) + 1 / sum(id), min(a) + 1 / sum(id) FROM t GROUP BY id HAVING count(*) > 0")
        .assertHas("Project", "ColonnadeHashAggregate");
  }

  @Test
  void aRegressionSkipsItsFirstArgumentWhereTheSecondIsNull() {
    SQL.assertSameRows("SELECT regr_slope(1 / id, a) FROM t").assertHas("HashAggregate");
    SQL.assertSameError("SELECT regr_slope(a, 1 / id) FROM t", "DIVIDE_BY_ZERO");
  }

  @Test
  void aLimitDoesNotHideAScalarSubquerysSecondRow() {
    SQL.assertSameError(
            "SELECT (SELECT r.id FROM t r WHERE r.k = l.k) FROM t l LIMIT 1",
            "SCALAR_SUBQUERY_TOO_MANY_ROWS")
        .assertNativeOperators();
  }

  @Test
  void aRangeWhoseLengthOverflowsIsSparks() {
    SQL.assertSameRows("SELECT * FROM range(0, 9223372036854775807, 4611686018427387904, 1)")
        .assertHas("Range");
  }
}
