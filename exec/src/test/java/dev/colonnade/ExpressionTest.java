package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels against Spark, over every pair of the values where they could differ. */
class ExpressionTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness();

  @Test
  void exponentialsAndLogarithmsAreJavasToTheLastBit() {
    SQL.table(
        "reals",
        """
      SELECT explode(array(u * 4, 1 + (u - 0.5) * 1e-5, (u - 0.5) * 1500, (u - 0.5) * 1e-8, pow(2, (u - 0.5) * 2160), id)) x
      FROM (SELECT id, rand(1) u FROM range(30000))
      UNION ALL VALUES (double('NaN')), (double('Inf')), (double('-Inf')), (-0D), (NULL), (4.9e-324D), (1.7976931348623157e308D)
      """);
    SQL.assertNative(
        "SELECT bit_xor(xxhash64(x, exp(x))), bit_xor(xxhash64(x, ln(x), log(x), log(3, x), log2(x))), bit_xor(xxhash64(x, log10(x))), count(ln(x)) FROM reals");
  }

  private static final String ANSI = "spark.sql.ansi.enabled";

  private static final List<String> NUMBER_TYPES =
      List.of(
          "TINYINT",
          "SMALLINT",
          "INT",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL(5,2)",
          "DECIMAL(18,0)",
          "DECIMAL(20,4)",
          "DECIMAL(38,10)",
          "DECIMAL(38,38)");

  /** Each type takes those that it can hold, and null for the rest. */
  private static final String NUMBERS =
      """
      NULL, '0', '-0.0', '1', '-1', '2', '7', '-7', '0.5', '-0.005', '0.125', '2.675', '-999.99', '127', '-128', '32767', '-32768', '46341',
      '2147483647', '-2147483648', '3037000500', '999999999999999999', '9223372036854775807', '-9223372036854775808',
      '9999999999999999.9999', '-9999999999999999999999999999.9999999999', '0.99999999999999999999999999999999999999',
      '1e300', 'NaN', 'Infinity', '-Infinity'""";

  @BeforeAll
  static void createTables() {
    SQL.table("numbers", pairsOf(NUMBERS));
    SQL.table(
        "strings",
        pairsOf(
            """
            NULL, '', 'a', 'A', 'ab', 'abc', 'b%', 'twelve bytes', 'twelve bytes+', 'twelve bytes and a good many more, abc',
            'ñandú', '日本語のテキスト', '😀a', string(X'61FE62'), string(X'E282'), string(X'00')"""));
    SQL.table(
        "dates",
        "SELECT date_from_unix_date(int(id * id * id % 3000000 - 700000)) a, int(id - 2000) n FROM range(0, 5000, 1, 1)");
  }

  private static String pairsOf(String values) {
    return "SELECT /*+ COALESCE(1) */ a, b FROM explode(array(%s)) l(a), explode(array(%<s)) r(b)"
        .formatted(values);
  }

  /** A table, so that no cast is left in the query under test. */
  private static String pairs(String left, String right) {
    String name = "pairs_" + (left + right).replaceAll("\\W", "_");
    if (!SQL.spark().catalog().tableExists(name)) {
      SQL.table(
          name,
          "SELECT /*+ COALESCE(1) */ DISTINCT try_cast(a AS %s) a, try_cast(b AS %s) b FROM numbers"
              .formatted(left, right));
      SQL.execute(
          "INSERT INTO %s SELECT try_cast('-0.0' AS %s), try_cast('0' AS %s)"
              .formatted(name, left, right));
    }
    return name;
  }

  static List<String> numberTypes() {
    return NUMBER_TYPES;
  }

  @ParameterizedTest
  @MethodSource("numberTypes")
  void comparisonsAndConditionals(String type) {
    SQL.assertNative(
        """
        SELECT a, b, a = b, a <=> b, a != b, a < b, a <= b, a > b, a >= b, a IS NULL, a < b OR b IS NULL, a < b AND NOT a = 0,
          a IN (0, 7), a IN (0, NULL), coalesce(a, b), if(a < b, a, b), CASE WHEN a > b THEN a WHEN a = b THEN NULL WHEN a < 0 THEN b END
        FROM %s"""
            .formatted(pairs(type, type)));
  }

  @ParameterizedTest
  @MethodSource("numberTypes")
  void arithmeticAndCastsWithoutAnsi(String type) {
    SQL.set(ANSI, false);
    List<String> columns =
        new ArrayList<>(
            List.of(
                "a", "b", "a + b", "a - b", "a * b", "a / b", "a % b", "pmod(a, b)", "boolean(a)"));

    NUMBER_TYPES.forEach(
        target -> columns.add("cast(a AS %s), try_cast(a AS %<s)".formatted(target)));
    columns.add(
        "try_add(a, b), try_subtract(a, b), try_multiply(a, b), try_divide(a, b), try_mod(a, b)");
    SQL.assertSameRows("SELECT %s FROM %s".formatted(String.join(", ", columns), pairs(type, type)))
        .assertNativeOperators();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "DECIMAL(5,2)|DECIMAL(18,0)",
        "DECIMAL(38,10)|DECIMAL(20,4)",
        "DECIMAL(18,0)|DECIMAL(38,38)",
        "BIGINT|DECIMAL(5,2)"
      })
  void decimalsOfDifferentScales(String left, String right) {
    SQL.set(ANSI, false);
    for (boolean precisionLoss : List.of(true, false)) {
      SQL.set("spark.sql.decimalOperations.allowPrecisionLoss", precisionLoss);
      SQL.assertSameRows(
              "SELECT a, b, a + b, b - a, a * b, a / b, b / a, a % b, a < b, a = b, if(a < 0, a * b, a) FROM "
                  + pairs(left, right))
          .assertNativeOperators();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ordinaryValuesNeverLeaveTheEngine(boolean ansi) {
    SQL.set(ANSI, ansi);
    SQL.assertNative(
        """
        SELECT id + 1, id * id, id / 7, id DIV 7, id % 7, pmod(-id, 7), abs(int(id) - 9), d * (1 - d) * (1 + d), d / 3, d % 0.07, round(d / 7, 2),
          double(d), bigint(d), cast(id / 3 AS DECIMAL(12,3)), id IN (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610), isnan(id / 2)
        FROM (SELECT id, cast(id AS DECIMAL(10,0)) * 0.01 d FROM range(10000))""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TINYINT|a + b|BINARY_ARITHMETIC_OVERFLOW", "INT|a * b|ARITHMETIC_OVERFLOW",
            "BIGINT|a - b|ARITHMETIC_OVERFLOW",
        "BIGINT|a * b|ARITHMETIC_OVERFLOW", "BIGINT|-a|ARITHMETIC_OVERFLOW",
            "INT|abs(a)|ARITHMETIC_OVERFLOW",
        "BIGINT|if(b = 0, 0, a DIV b)|ARITHMETIC_OVERFLOW", "DOUBLE|a / b|DIVIDE_BY_ZERO",
            "DECIMAL(5,2)|a / b|DIVIDE_BY_ZERO",
        "INT|a % b|REMAINDER_BY_ZERO",
            "DECIMAL(38,10)|a * b|NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
            "BIGINT|int(a)|CAST_OVERFLOW",
        "DOUBLE|bigint(a)|CAST_OVERFLOW", "INT|round(a, -1)|ARITHMETIC_OVERFLOW",
            "INT|cast(a AS DECIMAL(5,2))|NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
      })
  void ansiErrorsAreSparks(String type, String expression, String condition) {
    SQL.set("spark.sql.files.minPartitionNum", 1);
    SQL.assertSameError("SELECT %s FROM %s".formatted(expression, pairs(type, type)), condition)
        .assertNativeOperators();
  }

  @Test
  void rowsThatSparkSkipsRaiseNoError() {
    String table = pairs("INT", "INT");
    SQL.assertNative(
        "SELECT if(b = 0, NULL, a % b), b = 0 OR 3 % b = 1, coalesce(b, 1 % b), nullif(b, 0) < 2 % b FROM "
            + table);
    SQL.assertNative("SELECT a FROM " + table + " WHERE b != 0 AND a % b = 1");
  }

  @ParameterizedTest
  @MethodSource("numberTypes")
  void signChangesWithoutAnsi(String type) {
    SQL.set(ANSI, false);
    SQL.assertSameOutcome("SELECT -a, abs(a) FROM " + pairs(type, type) + " WHERE b = 0")
        .assertNativeOperators();
  }

  @Test
  void negationRoundsToThirtyFourDigitsAsSparksDoes() {
    SQL.assertSameRows(
            "SELECT -a, abs(a) FROM (SELECT cast(id - 2 AS DECIMAL(1,0)) * 0.1234567890123456789012345678901234567 a FROM range(5))")
        .assertNativeOperators();
  }

  @Test
  void aCommonSubexpressionFailsWhereverItDoesInSpark() {
    SQL.assertSameError(
            "SELECT nullif(id, 0) + 7 % id, nullif(id, 0) - 7 % id FROM range(3)",
            "REMAINDER_BY_ZERO")
        .assertNativeOperators();
  }

  @ParameterizedTest
  @MethodSource("numberTypes")
  void roundingAndOtherMath(String type) {
    SQL.set(ANSI, false);
    SQL.assertSameRows(
            """
            SELECT a, b, round(a), round(a, 2), round(a, 12), round(a, 30), round(a, -1), bround(a), bround(a, 2), bround(a, -1), floor(a), ceil(a),
              floor(a, 1), ceil(a, 1), floor(a, -2), ceil(a, -2)
            FROM %s WHERE b = 0 AND (a BETWEEN -1e20 AND 1e20 OR typeof(a) IN ('float', 'double'))"""
                .formatted(pairs(type, type)))
        .assertNativeOperators();
    SQL.assertNative(
        """
        SELECT a, b, greatest(a, b), least(a, b, NULL), greatest(b, 1, a), nanvl(a, b), sqrt(a), sign(a), rint(a), pow(a, 2), degrees(a), radians(a),
          floor(double(a)), ceil(double(a)), xxhash64(a, b, a < b)
        FROM %s"""
            .formatted(pairs(type, type)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TINYINT", "SMALLINT", "INT", "BIGINT"})
  void bits(String type) {
    SQL.assertNative(
        "SELECT a, b, a & b, a | b, a ^ b, ~a, a & 5Y, bit_count(a), a << int(b % 99), a >> int(b % 99), a >>> int(b % 99), a >> 1 FROM "
            + pairs(type, type));
  }

  /** An average of decimals is a double that Spark rounds by its text, and often a tie. */
  @Test
  void doublesRoundAsTheirTextDoes() {
    SQL.assertNative(
        """
        SELECT cast(tie AS DECIMAL(20,6)), cast(tie * 1.0000000000000002D AS DECIMAL(20,6)), cast(tie * 0.9999999999999999D AS DECIMAL(20,6)),
          round(tie, 6), bround(tie, 6), cast(tie AS DECIMAL(38,25)), cast(mean AS DECIMAL(11,6)), round(mean, 2), double(wide)
        FROM (SELECT (xxhash64(id) % shiftleft(1L, int(id % 44) + 2) * 10 + if(id % 2 = 0, 55, 155)) / 1e7 tie, id * 37 / (id % 64 + 1) / 100 mean,
          cast(xxhash64(id) AS DECIMAL(19,0)) * 1.000000000000007 wide FROM range(20000))
        WHERE abs(tie) > 1e-6""");
  }

  @Test
  void aZeroDivisorOfTryDivideSkipsTheDividend() {
    SQL.assertNative(
        "SELECT try_divide(9223372036854775807 + (1 - id), id), try_mod(9223372036854775806 + (2 - id), id) FROM range(3)");
  }

  @Test
  void longListsOfOptions() {
    Object[] options = IntStream.range(0, 20_000).mapToObj(n -> "option number " + 3 * n).toArray();
    SQL.assertSameRows(
            spark ->
                spark
                    .sql("SELECT concat('option number ', id) s FROM range(999)")
                    .where(functions.col("s").isin(options)))
        .assertNativeOperators();
  }

  @Test
  void rowsBeforeABadOneSatisfyALimit() {
    String query = "SELECT 10 DIV (5 - id), id FROM range(0, 10, 1, 1) LIMIT ";
    assertThat(SQL.assertSameRows(query + 5).assertNativeOperators().rows()).hasSize(5);
    SQL.assertSameError(query + 6, "DIVIDE_BY_ZERO");
  }

  @Test
  void theFirstBadRowDecidesTheError() {
    SQL.assertSameError(
            "SELECT 10 DIV (7 - id), 10 % (3 - id) FROM range(0, 10, 1, 1)", "REMAINDER_BY_ZERO")
        .assertNativeOperators();
  }

  @Test
  void stringComparisonsAndSearches() {
    SQL.assertNative(
        """
        SELECT a, a = b, a < b, a >= b, a <=> b, a > 'ab', a = 'twelve bytes+', a IN ('a', 'ñandú', NULL), startswith(a, b), endswith(a, b),
          contains(a, b), a LIKE '%b%c', a LIKE 't%s%a%', a LIKE '%ú', a LIKE '%テ%', a LIKE 'a%%b', length(a), octet_length(a), greatest(a, b), xxhash64(a, b), concat(a, '-', b), if(a < b, a, b)
        FROM strings""");
  }

  @Test
  void substringsAndCaseMapping() {
    SQL.assertSameRows(
            """
            SELECT hex(substring(a, p, n)), hex(upper(a)), hex(lower(a)), a LIKE '_b%', a LIKE 'b\\\\%'
            FROM (SELECT a, int(length(b)) - 4 p, CASE WHEN b = 'A' THEN 2147483647 WHEN b = 'a' THEN -2147483648 ELSE octet_length(b) % 7 END n
              FROM strings WHERE a != string(X'E282'))""")
        .assertNativeOperators();
    SQL.assertNative(
        "SELECT substring(a, 2, 3), substring(a, -3), substring(a, -9, 6), substring(a, 0, 14) FROM strings WHERE octet_length(a) != 2");
  }

  @Test
  void dates() {
    SQL.assertNative(
        "SELECT year(a), quarter(a), month(a), day(a), dayofweek(a), datediff(date_add(a, n), date_sub(a, 3)), a > DATE'1995-03-15' FROM dates");
  }

  @Test
  void aCastToCharPadsAndOneToVarcharChecksItsLength() {
    SQL.set("spark.sql.preserveCharVarcharTypeInfo", true);
    SQL.assertSameRows(
            "SELECT length(cast(id AS char(5))), try_cast(id AS varchar(1)) IS NULL FROM range(9, 11)")
        .assertNativeOperators();
  }

  @Test
  void theSignOfAnIntervalIsNotThatOfADouble() {
    SQL.assertSameRows(
            "SELECT sign(make_ym_interval(int(id))), sign(make_dt_interval(int(id))) FROM range(-2, 3)")
        .assertNativeOperators();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "element_at(list, place)",
        "try_element_at(list, -2147483648)",
        "soundex(element_at(list, place))"
      })
  void theLeastPositionInAnArrayFailsAndReadsNoWildMemory(String call) {
    String query =
        "SELECT %s FROM (SELECT split(string(id), '1') list, int(id - 2147483648) place FROM range(1))"
            .formatted(call);
    assertThat(SQL.run(spark -> spark.sql(query)).assertNativeOperators().errorCondition())
        .isEqualTo(SQL.onStockSpark(spark -> spark.sql(query)).errorCondition())
        .isEqualTo(ArrayIndexOutOfBoundsException.class.getName());
  }

  @Test
  void veryLongExpressionsOverflowNoStack() {
    String sum =
        IntStream.range(0, 150).mapToObj(term -> "id * " + term).collect(Collectors.joining(" + "));
    Outcome outcome =
        SQL.assertSameRows("SELECT " + sum + " FROM range(100)").assertNativeOperators();
    assertThat(outcome.metric("jvmRows")).isPositive();
    SQL.assertNative(
        "SELECT id FROM range(1000) WHERE "
            + IntStream.range(0, 300)
                .mapToObj(term -> "id + " + term + " = " + 3 * term)
                .collect(Collectors.joining(" OR ")));
  }

  @Test
  void fiveThousandTermsOverflowNoStack() {
    for (String call : List.of("coalesce", "greatest", "hash")) {
      String terms =
          IntStream.range(0, 5000)
              .mapToObj(term -> term % 2 == 0 ? "a" : "b")
              .collect(Collectors.joining(", "));
      SQL.assertSameRows(
              "SELECT %s(%s) FROM (SELECT nullif(id, 3) a, nullif(id, 4) b FROM range(9))"
                  .formatted(call, terms))
          .assertNativeOperators();
    }
    // Spark would spend minutes on generating code for this.
    SQL.set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    SQL.set("spark.sql.codegen.wholeStage", false);
    SQL.set("spark.sql.subexpressionElimination.enabled", false);
    String branches =
        IntStream.range(0, 5000)
            .mapToObj(term -> "WHEN %d THEN %d".formatted(term, -term))
            .collect(Collectors.joining(" "));
    SQL.assertSameRows("SELECT CASE id %s END FROM range(0, 6000, 499)".formatted(branches))
        .assertNativeOperators();
    String options =
        IntStream.range(0, 5000)
            .mapToObj(term -> "id = " + 3 * term)
            .collect(Collectors.joining(" OR "));
    SQL.assertNative("SELECT id FROM range(0, 6000, 499) WHERE " + options);
  }
}
