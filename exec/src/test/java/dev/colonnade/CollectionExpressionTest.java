package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.SqlHarness;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions of whole arrays and maps, and those that take strings apart. */
class CollectionExpressionTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness();

  private static final String REARRANGEMENTS =
      "concat(a, b, a), flatten(array(a, b)), reverse(a), array_compact(a), slice(a, n, 2), slice(a, -n, n), items.x, array_append(a, x), array_prepend(a, x)";
  private static final String ORDERS =
      "sort_array(a), sort_array(a, false), array_min(a), array_max(b), array_position(a, x), array_remove(a, x)";
  private static final String SETS =
      "array_distinct(a), array_union(a, b), array_intersect(a, b), array_except(a, b), arrays_overlap(a, b)";

  private static final List<String> DOCUMENTS =
      List.of(
          "{\"a\": 1, \"b\": {\"c\": [10, null, {\"d\": \"deep\"}], \"e f\": true}}",
          " { \"a\" : \"q\\\"\\\\\\/\\n\\u00e9\\u20AC\\u0041 é😀\" , \"b\":{ \"c\":[ ] } } ",
          "{\"a\": null, \"a\": -12.500, \"a\": 3, \"b\": {\"x\": 1}, \"b\": {\"c\": [0.0, 0.001, 9999999.5]}}",
          "{\"a\": 123456789012345678901234567890, \"b\": [false, \"é\", {}], \"z\": 1e5}",
          "{\"a\": \"\", \"b\": \"c\"}",
          "[{\"a\": -0.0}, null, [1, 2]]",
          "{}");

  private static final String PATHS =
      Stream.of("$.a", "$.b", "$.b.c[1]", "$.b.c[2].d", "$.b['e f']", "$[0].a", "$[1]", "$[2][7]")
          .map("get_json_object(value, \"%s\")"::formatted)
          .collect(Collectors.joining(", "));

  @BeforeAll
  static void createTable() {
    SQL.table(
        "numbers",
        """
        SELECT id, int(id % 5) + 1 AS n, IF(id % 17 = 0, NULL, transform(array_repeat(id, int(IF(id = 9, 150, id % 8))),
          (x, i) -> nullif(hash(x, i) % 5, 2))) AS a, IF(id % 19 = 0, NULL, array(nullif(hash(id) % 4, 1), 3)) AS b
        FROM range(0, 300, 1, 1)""");
  }

  /** The value is an expression of the integer {@code x}. */
  private static String tableOf(String value) {
    SQL.table(
        "t",
        "SELECT n, transform(a, x -> %1$s) a, transform(b, x -> %1$s) b, transform(b, x -> %1$s)[0] x, transform(a, x -> IF(x = 0, NULL, named_struct('w', 1, 'x', %1$s))) items FROM numbers"
            .formatted(value));
    return " FROM t";
  }

  @ParameterizedTest
  @ValueSource(strings = {"smallint(x)", "repeat(string(x), 9)", "x * 4000000000000000000.5"})
  void arraysOfComparableValues(String value) {
    SQL.assertNative("SELECT " + String.join(", ", REARRANGEMENTS, ORDERS, SETS) + tableOf(value));
  }

  @Test
  void arraysOfFloatsAndOfNestedValues() {
    String from = tableOf("CASE x WHEN 3 THEN double('NaN') WHEN -1 THEN -0D ELSE x END");
    SQL.assertSameRows("SELECT " + ORDERS + ", " + SETS + from).assertNativeOperators();
    SQL.assertNative(
        "SELECT array_min(a), array_max(a), array_position(a, x), array_remove(a, x)" + from);
    SQL.assertNative("SELECT " + REARRANGEMENTS + tableOf("IF(x = 1, array(), array(struct(x)))"));
  }

  @Test
  void mapsJoinsAndSequences() {
    SQL.assertNative(
        """
        SELECT map_keys(m), map_values(m), map_from_arrays(sequence(1, n), slice(array(x, 1 || x, NULL, x, x), 1, n)), map_contains_key(m, 3), array_join(a, ', '), array_join(a, x, '?'),
          concat_ws(x, a), sequence(n, 3), sequence(bigint(n), 20, n), sequence(tinyint(n), -128Y, -100Y)
        FROM (SELECT /*+ REPARTITION(1) */ *, map(n, a, -n, b) m"""
            + tableOf("repeat(string(x), 7)")
            + ")");
    SQL.assertSameError("SELECT map_from_arrays(array(n, 2), b) FROM t", "DUPLICATED_MAP_KEY");
    SQL.assertSameError("SELECT slice(a, n - 2, 1) FROM t", "INVALID_PARAMETER_VALUE.START");
    assertThat(SQL.assertSameOutcome("SELECT sequence(1, n, n - 3) FROM t").error()).isNotNull();
  }

  @Test
  void stackKeepsItsOrder() {
    SQL.assertNativeInOrder("SELECT id, stack(3, id, a, -id, b, 7L) FROM numbers");
    SQL.assertNativeInOrder("SELECT stack(2, string(id), NULL), n FROM numbers");
  }

  @Test
  void splitsAtSimplePatterns() {
    SQL.table(
        "texts",
        "SELECT s, int(id % 5) - 1 n FROM range(0, 5, 1, 1), VALUES (''), (NULL), (','), (',a,,b;é.|,'), ('  two words\\t\\nand a rather long third '), ('a:::b::é::') AS v(s)");
    String splits =
        Stream.of(",", "::", "é", "\\|", "\\.\\|", "[,;.]", "\\s+", " +", "[\\s,]+", "\\t")
            .map("split(s, r'%s', n)"::formatted)
            .collect(Collectors.joining(", "));
    SQL.assertNative("SELECT split(s, ' '), " + splits + " FROM texts");
    SQL.assertSameRows(
            "SELECT split(s, ''), split(s, '.'), split(s, '[^a]'), split(s, '[a-c]'), split(s, ',*'), split(concat(s, string(X'FF2C')), ',') FROM texts")
        .assertNativeOperators();
  }

  private static void documents(List<String> texts) {
    SQL.spark().createDataset(texts, Encoders.STRING()).createOrReplaceTempView("texts_in_memory");
    SQL.table("documents", "SELECT /*+ COALESCE(1) */ * FROM texts_in_memory");
  }

  @Test
  void findsValuesInJson() {
    documents(DOCUMENTS);
    SQL.assertNative("SELECT value, " + PATHS + " FROM documents");
  }

  @Test
  void damagedJsonGivesSparksValues() {
    Random random = new Random(1);
    String letters = "\"'\\{}[],: \t0019.-+eEun\u0001";
    List<String> texts = new ArrayList<>();
    while (texts.size() < 4000) {
      StringBuilder text = new StringBuilder(DOCUMENTS.get(random.nextInt(DOCUMENTS.size())));
      int position = random.nextInt(text.length());
      int letter = random.nextInt(letters.length());
      text.replace(
          position,
          position + random.nextInt(2),
          letters.substring(letter, letter + random.nextInt(2)));
      texts.add(text.toString());
      texts.add(
          "{\"a\": %d.%0"
              .concat(1 + random.nextInt(12) + "d}")
              .formatted(random.nextInt() >> random.nextInt(32), random.nextInt(1000)));
    }
    documents(texts);
    SQL.assertSameRows(
            "SELECT value, get_json_object(value, '$'), get_json_object(value, '$.b.c[*]'), "
                + PATHS
                + " FROM documents")
        .assertNativeOperators();
  }

  @Test
  void concatSkipsWhatFollowsANull() {
    SQL.assertSameRows(
            """
        SELECT concat(string(n), string(1 / id)), concat(binary(string(n)), binary(string(2 / id))),
          concat(sequence(n, 3), array(1 div id)) FROM (SELECT id, nullif(id, 0) n FROM range(4))""")
        .assertNativeOperators();
  }
}
