package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Joins whose smaller side is larger than memory. */
class JoinSpillTest {
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness().withOffHeap("16m").with("spark.buffer.pageSize", "1m");

  @BeforeEach
  void shuffleBothSidesInTwo() {
    SQL.set("spark.sql.adaptive.enabled", false);
    SQL.set("spark.sql.autoBroadcastJoinThreshold", -1);
    SQL.set("spark.sql.shuffle.partitions", 2);
  }

  private static void assertSpilledToJoin(Outcome outcome) {
    assertThat(outcome.assertNativeOperators().nodes())
        .anyMatch(
            node ->
                node.nodeName().endsWith("HashJoin") && node.longMetric("spillSize").value() > 0);
  }

  @Test
  void aChainOfJoins() {
    assertSpilledToJoin(
        SQL.assertSameRows(
            """
            WITH t AS (SELECT id * 1000 k, id v FROM range(400000))
            SELECT count(*), sum(a.v - b.v), count(c.v) FROM t a JOIN t b ON a.k = b.k + 1000
            LEFT JOIN t c ON a.k = c.k AND c.v % 3 = b.v % 2"""));
  }

  @Test
  void oneKeyLargerThanMemory() {
    assertSpilledToJoin(
        SQL.assertSameRows(
            """
            SELECT count(*), count(a.id), count(b.id), sum(a.id) FROM (SELECT id, id div 1000000 k FROM range(400000)) a
            FULL JOIN (SELECT id, if(id < 3, 0, id) k FROM range(500000)) b ON a.k = b.k AND a.id % 7 = b.id"""));
  }

  @Test
  void anOrderThatSparkReliesOnSurvives() {
    assertSpilledToJoin(
        SQL.assertNativeInOrder(
            "SELECT a.k FROM (SELECT id * 37 k FROM range(3000)) a LEFT JOIN (SELECT id * 999 k FROM range(600000)) b ON a.k = b.k SORT BY a.k"));
  }
}
