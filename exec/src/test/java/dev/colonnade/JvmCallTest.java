package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Kinds;
import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expressions with no kernel, which Spark's own code evaluates from inside the pipeline. */
class JvmCallTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("64m");

  private static final List<Long> SEEN = new CopyOnWriteArrayList<>();

  private static void registerRecorder() {
    SEEN.clear();
    UDF1<Long, Long> recorder =
        id -> {
          SEEN.add(id);
          return id;
        };
    SQL.spark().udf().register("record", recorder, DataTypes.LongType);
  }

  @Test
  void anyScalarFunctionStaysInsideTheStage() {
    Outcome outcome =
        SQL.assertSameRows(
                """
                SELECT sha2(string(id), 512) > 'a', regexp_replace(string(id), '1+', '-'), string(id / 7), transform(array(id, 2), x -> x + id),
                  named_struct('a', id, 'b', map('k', array(1.5))), make_interval(0, int(id)), string(id) COLLATE UTF8_LCASE = 'A', NULL, array(1, 2)
                FROM range(5000) WHERE crc32(string(id)) % 3 = 0""")
            .assertNativeOperators();
    assertThat(outcome.metric("jvmRows")).isGreaterThan(5000);
  }

  @Test
  void aUdfRunsOnceForEachSelectedRowInOrder() {
    registerRecorder();
    SQL.run(
            spark ->
                spark.sql(
                    "SELECT if(id % 3 = 0, record(id), 0) FROM range(0, 6000, 1, 1) WHERE id % 2 = 0"))
        .rethrow()
        .assertNativeOperators();
    assertThat(SEEN).isEqualTo(LongStream.range(0, 1000).map(id -> id * 6).boxed().toList());
  }

  @Test
  void aUdfUnderALimitSeesUnderTwiceTheRowsThatAreNeeded() {
    registerRecorder();
    SQL.run(
            spark ->
                spark.sql("SELECT * FROM range(0, 9000, 1, 1) WHERE record(id) % 2 = 0 LIMIT 10"))
        .rethrow()
        .assertNativeOperators();
    assertThat(SEEN).hasSizeBetween(19, 2 * 19);
  }

  @Test
  void udfsOfOneProjectionAndOfAJoinRunOnceForEachRow() {
    registerRecorder();
    String query =
        """
        SELECT record(a.id), if(a.id % 2 = 0, record(-a.id), 0) FROM range(1, 301, 1, 1) a
          JOIN range(0, 400, 1, 1) b ON a.id = b.id AND record(1000 + a.id + b.id) > 1200""";
    Outcome sparks = SQL.onStockSpark(spark -> spark.sql(query));
    List<Long> calls = List.copyOf(SEEN);
    SEEN.clear();
    SQL.run(spark -> spark.sql(query)).assertSameAs(sparks).assertNativeOperators();
    assertThat(SEEN).containsExactlyInAnyOrderElementsOf(calls);
  }

  /** Spark's expressions keep the last pattern, to see whether they must compile the next. */
  @Test
  void aPatternOfAnyLengthMayChangeFromRowToRow() {
    SQL.table("patterns", "SELECT repeat(string(id % 2), int(id / 3)) p FROM range(0, 900, 1, 1)");
    SQL.assertSameRows("SELECT p, repeat('1', 300) RLIKE p FROM patterns").assertNativeOperators();
  }

  @Test
  void conditionsInARowShareOneCallAndStopAtANull() {
    registerRecorder();
    Outcome outcome =
        SQL.assertSameRows(
            "SELECT * FROM range(0, 40, 1, 1) WHERE factorial(id) > 5 AND record(id) < 9");
    assertThat(outcome.assertNativeOperators().metric("jvmRows")).isEqualTo(40);
    assertThat(SEEN).hasSize(2 * 18).allMatch(id -> id >= 3 && id <= 20);
  }

  @Test
  void aUdfThatIsUsedTwiceRunsOnce() {
    registerRecorder();
    SQL.run(spark -> spark.sql("SELECT record(id) + 1, record(id) * 2 FROM range(0, 3, 1, 1)"))
        .rethrow()
        .assertNativeOperators();
    assertThat(SEEN).containsExactly(0L, 1L, 2L);
    SEEN.clear();
    SQL.run(
            spark ->
                spark.sql(
                    "SELECT sum(record(id) + record(id) + record(id)) FROM range(0, 3, 1, 1)"))
        .rethrow()
        .assertNativeOperators();
    assertThat(SEEN).containsExactly(0L, 1L, 2L);
  }

  @Test
  void hugeResultsAreCutIntoBatchesWithoutRunningAUdfAgain() {
    String query =
        "SELECT record(id), length(if(id < 0, 'x', format_string('%1000000d', id))) FROM range(0, 200, 1, 1)";
    registerRecorder();
    Outcome outcome = SQL.run(spark -> spark.sql(query)).rethrow().assertNativeOperators();
    assertThat(SEEN).isEqualTo(LongStream.range(0, 200).boxed().toList());
    outcome.assertSameAs(SQL.onStockSpark(spark -> spark.sql(query)));
  }

  @Test
  void nondeterministicExpressionsGiveEachRowSparksValue() {
    SQL.assertSameRows(
            "SELECT id, rand(7), rand(7), monotonically_increasing_id(), spark_partition_id() FROM range(0, 9000, 1, 3) WHERE rand(3) < 0.5")
        .assertNativeOperators();
  }

  @Test
  void aFailingUdfGivesSparksError() {
    SQL.spark()
        .udf()
        .register("fail", (UDF1<Long, Long>) id -> 10 / (id - 4000), DataTypes.LongType);
    SQL.assertSameError("SELECT fail(id) FROM range(0, 5000, 1, 1)", "FAILED_EXECUTE_UDF")
        .assertNativeOperators();
  }

  @Test
  void subqueryResultsReachKernelsAndTheJvm() {
    SQL.assertSameRows(
            "SELECT id + (SELECT max(id) FROM range(7)), atan2(id, (SELECT min(id) FROM range(2, 4))) FROM range(10)")
        .assertNativeOperators();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
  void readsAndReturnsEveryKindOfValue(String codegen) {
    SQL.set("spark.sql.codegen.factoryMode", codegen);
    SQL.table("kinds", Kinds.QUERY);
    SQL.set(Settings.DISABLE, "coalesce");
    for (String table : List.of("kinds", Kinds.WITH_UNSTORED)) {
      String calls =
          Arrays.stream(SQL.spark().sql("FROM " + table).columns())
              .map(column -> "coalesce(if(id %% 3 = 0, %1$s, NULL), %1$s)".formatted(column))
              .collect(Collectors.joining(", "));
      Outcome outcome =
          SQL.assertSameRows("SELECT %s FROM %s WHERE id %% 11 > 0".formatted(calls, table));
      assertThat(outcome.assertNativeOperators().metric("jvmRows")).isPositive();
    }
  }

  @Test
  void errorsQuoteTheQueryAndTheFunctionsOwnName() {
    SQL.assertSameError(
            "SELECT getbit(id, int(-id)) FROM range(3)",
            "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE")
        .assertNativeOperators();
    Outcome divided =
        SQL.assertSameError(
            "SELECT interval '2 seconds' / id FROM range(3)", "INTERVAL_DIVIDED_BY_ZERO");
    assertThat(divided.assertNativeOperators().error())
        .hasMessageContaining("SELECT interval '2 seconds' / id");
  }

  @Test
  void anErrorIsTheSameWhenItsRowIsEvaluatedAgain() {
    // The UDF ends the first rounds before the bad row.
    SQL.spark().udf().register("same", (UDF1<Long, Long>) id -> id, DataTypes.LongType);
    String query = "SELECT %s, same(id) FROM range(0, 9, 1, 1)";
    String map = "map_from_arrays(array('a', if(id = 6, 'a', 'b')), array(id, 1))";
    SQL.assertSameError(query.formatted(map), "DUPLICATED_MAP_KEY").assertNativeOperators();
    Outcome divided = SQL.assertSameError(query.formatted("1 / (id - 6)"), "DIVIDE_BY_ZERO");
    assertThat(divided.assertNativeOperators().error()).hasMessageContaining("1 / (id - 6)");
  }

  @Test
  void aReplacementThatFailsOnOneRowRaisesSparksError() {
    SQL.assertSameError(
            "SELECT regexp_replace('first last', '(?<first>[a-z]+) (?<last>[a-z]+)', '$' || (id + 1) || ' $1') FROM range(0, 3, 1, 1)",
            "INVALID_REGEXP_REPLACE")
        .assertNativeOperators();
  }

  @Test
  void takesParametersAndUnfoldedVariables() {
    SQL.assertSameRows(
            spark ->
                spark.sql(
                    "SELECT soundex(:prefix || id) FROM range(3)",
                    Map.<String, Object>of("prefix", "ab")))
        .assertNativeOperators();
    SQL.set(
        "spark.sql.optimizer.excludedRules",
        "org.apache.spark.sql.catalyst.optimizer.ConstantFolding");
    SQL.execute("DECLARE VARIABLE step INT DEFAULT 7");
    SQL.assertSameRows("SELECT step, id + step, soundex(step || id) FROM range(3)")
        .assertNativeOperators();
  }

  @Test
  void fromCsvKnowsTheSessionsCorruptRecordColumn() {
    SQL.set("spark.sql.columnNameOfCorruptRecord", "bad");
    assertThat(
            SQL.assertSameRows(
                    "SELECT from_csv(concat('x', id), 'a INT, bad STRING') FROM range(1)")
                .assertNativeOperators()
                .rows())
        .containsExactly("[[null, 'x0']]");
  }
}
