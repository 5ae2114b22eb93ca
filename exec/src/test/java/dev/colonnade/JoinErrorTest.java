package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bad row that a join has no need of raises its error exactly if Spark gets as far as it. */
class JoinErrorTest {
  // AQE would drop the joins that have an empty side.
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness().withOffHeap("256m").with("spark.sql.adaptive.enabled", "false");

  @BeforeAll
  static void createTables() {
    SQL.table("l", "SELECT id, id % 170 k FROM range(0, 4000, 1, 2)");
    SQL.table("r", "SELECT id, nullif(id % 230, 99) k FROM range(0, 300, 1, 2)");
  }

  private static void assertOutcome(String query, boolean fails) {
    Outcome outcome =
        fails ? SQL.assertSameError(query, "DIVIDE_BY_ZERO") : SQL.assertSameRows(query);
    outcome.assertNativeOperators();
  }

  @ParameterizedTest
  @CsvSource({
    "true, BROADCAST, INNER, =, true, true",
    "true, BROADCAST, SEMI, =, true, true",
    "false, BROADCAST, INNER, =, false, false",
    "true, BROADCAST, INNER, <, true, true",
    "false, BROADCAST, INNER, <, true, true",
    "true, SHUFFLE_REPLICATE_NL, INNER, <, true, true",
    "true, SHUFFLE_HASH, INNER, =, true, true",
    "false, SHUFFLE_HASH, INNER, =, false, false",
    "true, MERGE, INNER, =, true, false",
    "true, MERGE, SEMI, =, true, false",
    "true, MERGE, RIGHT, =, false, true",
    "false, MERGE, RIGHT, =, true, true"
  })
  void oppositeAnEmptySide(
      boolean generatesCode,
      String hint,
      String type,
      String comparison,
      boolean failsOnLeft,
      boolean failsOnRight) {
    SQL.set("spark.sql.codegen.wholeStage", generatesCode);
    // Each side in turn is the smaller, and so the one that is built in place of a merge join.
    for (List<String> tables : List.of(List.of("l", "r"), List.of("r", "l"))) {
      String bad =
          "(SELECT k FROM %s GROUP BY k HAVING 1 / (min(id) - 7) < 9) b".formatted(tables.get(0));
      String empty = "(SELECT k FROM %s GROUP BY k HAVING min(id) < 0) e".formatted(tables.get(1));
      String query = "SELECT /*+ %s(e) */ * FROM %s %s JOIN %s ON b.k %s e.k";
      assertOutcome(query.formatted(hint, bad, type, empty, comparison), failsOnLeft);
      assertOutcome(query.formatted(hint, empty, type, bad, comparison), failsOnRight);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "l JOIN e ON 1 DIV (l.k - 7) = e.id, false",
    "l ANTI JOIN e ON 1 DIV (l.k - 7) = e.id, false",
    "l LEFT JOIN e ON 1 DIV (l.k - 7) = e.id, true",
    "l WHERE 1 DIV (id - 7) < 9 AND k NOT IN (SELECT k FROM r), true"
  })
  void aBroadcastThatSettlesTheJoinSparesItsKeysButNotItsStream(String join, boolean fails) {
    assertOutcome("WITH e AS (SELECT id FROM r WHERE id < 0) SELECT * FROM " + join, fails);
  }

  @ParameterizedTest
  @CsvSource({
    "BROADCAST, true, false",
    "SHUFFLE_HASH, true, true",
    "BROADCAST, 'exists(array(l.k), x -> x < r.id)', true"
  })
  void aStreamedColumnWaitsForItsMatchOnlyInSparksGeneratedLoop(
      String hint, String condition, boolean fails) {
    String query =
        """
        SELECT /*+ %s(r) */ l.q FROM (SELECT k, 1 / (k - 7) q FROM (SELECT * FROM l DISTRIBUTE BY k)) l
        JOIN (SELECT * FROM r WHERE id %% 230 <> 7) r ON l.k = r.k AND %s""";
    assertOutcome(query.formatted(hint, condition), fails);
  }

  @Test
  void notInWithAKeyThatMayFailStaysInSpark() {
    assertThat(
            SQL.assertSameRows("SELECT * FROM l WHERE 1 DIV (k - 7) NOT IN (SELECT k FROM r)")
                .sparkOperators())
        .contains("BroadcastHashJoinExec");
  }
}
