package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("32m");

  @BeforeAll
  static void createTable() {
    SQL.table(
        "items",
        """
        SELECT id, nullif(int(id * 37 % 101), 5) AS i, double(elt(int(id % 6) + 1, 'NaN', '-0.0', '0.0', '-1.5', 'Inf', NULL)) AS d,
          CAST((id % 50 - 25) * 1234567890123456789.125 AS DECIMAL(30, 3)) AS wide,
          if(id % 9 = 0, NULL, repeat('é', int(id % 12)) || id % 7) AS s
        FROM range(0, 6000, 1, 3)""");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"i", "d DESC, s NULLS LAST", "wide DESC NULLS FIRST", "i % 7, length(s) DESC"})
  void ordersAsSparkDoes(String keys) {
    SQL.assertNativeInOrder("SELECT * FROM items ORDER BY " + keys + ", id");
    SQL.assertNativeInOrder("SELECT id + 1, s FROM items ORDER BY " + keys + ", id LIMIT 70")
        .assertHas("ColonnadeTakeOrderedAndProject");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void limitsAndSkips(boolean adaptive) {
    SQL.set("spark.sql.adaptive.enabled", adaptive);
    SQL.assertNativeInOrder("SELECT id FROM items ORDER BY id DESC LIMIT 5 OFFSET 4500");
    SQL.assertNativeInOrder("SELECT id FROM items WHERE id < 0 ORDER BY id LIMIT 5");
    SQL.assertNativeInOrder("SELECT i, count(*) AS n FROM items GROUP BY i ORDER BY n, i LIMIT 9");
    SQL.assertNative("SELECT count(*), sum(i) FROM (SELECT i FROM items ORDER BY id LIMIT 4200)");
    SQL.assertNative("SELECT count(*) FROM (SELECT id FROM items LIMIT 2500 OFFSET 10)")
        .assertHas("ColonnadeLocalLimit", "ColonnadeGlobalLimit");
    SQL.assertNative("SELECT sum(id) FROM (SELECT id FROM range(0, 9000, 1, 1) OFFSET 5000)");
  }

  @Test
  void aTopNReadsOnlyTheStartOfASortedInput() {
    SQL.assertNativeInOrder("SELECT id FROM range(0, 1000000000000000, 1, 2) ORDER BY id LIMIT 3");
  }

  @Test
  void aLimitHidesTheErrorOfALaterRow() {
    SQL.assertSameRows(
            "SELECT sum(x) FROM (SELECT 100 DIV (50 - id) AS x FROM range(0, 99, 1, 1) LIMIT 20)")
        .assertNativeOperators();
  }

  @Test
  void leavesToSparkWhatItCannotMatch() {
    for (String keys : new String[] {"id, 1 / id", "array(i), id", "s COLLATE UNICODE, id"}) {
      assertThat(SQL.assertSameRows("SELECT id FROM items SORT BY " + keys).sparkOperators())
          .contains("SortExec");
    }
  }

  @Test
  void spillsManyRows() {
    Outcome outcome =
        SQL.run(
                spark ->
                    spark
                        .sql("SELECT id FROM range(0, 2000003, 1, 1) SORT BY id * 7919 % 2000003")
                        .selectExpr("id * 7919 % 2000003 - monotonically_increasing_id() AS gap")
                        .selectExpr("min(gap)", "max(gap)", "count(*)", "first(gap)"))
            .rethrow()
            .assertNativeOperators();
    assertThat(outcome.rows()).containsExactly("[0, 0, 2000003, 0]");
    assertThat(outcome.metric("spillSize")).isPositive();
  }

  @Test
  void spillsHugeStrings() {
    Outcome outcome =
        SQL.run(
                spark ->
                    spark
                        .sql(
                            "SELECT repeat('x', 1000000) || (1000 + id * 7 % 101) AS s FROM range(0, 101, 1, 1) SORT BY s")
                        .selectExpr("int(right(s, 4)) - monotonically_increasing_id()"))
            .rethrow()
            .assertNativeOperators();
    assertThat(outcome.rows()).hasSize(101).containsOnly("[1000]");
    assertThat(outcome.metric("spillSize")).isPositive();
  }

  @Test
  void aSortByConstantsKeepsTheOrderOfAMergeJoin() {
    SQL.spark()
        .udf()
        .register("same", (UDF1<Integer, Integer>) value -> value, DataTypes.IntegerType);
    SQL.set("spark.sql.shuffle.partitions", 1);
    String query =
        "SELECT /*+ MERGE(b) */ a.id FROM range(9, 0, -1, 2) a JOIN range(0, 9, 1, 2) b ON a.id + 0 = b.id ORDER BY same(1)";
    Outcome ours = SQL.run(spark -> spark.sql(query)).assertNativeOperators();
    assertThat(ours.rows()).isEqualTo(SQL.onStockSpark(spark -> spark.sql(query)).rows());
  }
}
