package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.RDDBlockId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Function1;
import scala.collection.Iterator;

/** Cached tables between native operators. Each answer is compared with one from no cache. */
class CacheTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("256m");

  private static final AtomicLong SHIFT = new AtomicLong();

  private static final String ORDERS =
      """
      SELECT id, int(pmod(hash(id), 5000)) customer, CAST(id / 7 AS DECIMAL(12, 2)) price,
        IF(id % 11 = 0, NULL, concat('priority ', id % 5)) priority,
        concat_ws(' ', transform(sequence(0, id % 9), i -> hex(hash(pmod(hash(id, i), 70))))) note,
        array(id, NULL) nested
      FROM range(0, 20000, 1, 2)
      """;

  @AfterEach
  void uncache() {
    SQL.spark().catalog().clearCache();
  }

  private static List<Outcome> uncached(String definition, List<String> queries) {
    SQL.table("source", definition);
    SQL.execute("CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM source");
    return queries.stream().map(query -> SQL.onStockSpark(s -> s.sql(query)).rethrow()).toList();
  }

  private static Outcome run(String query) {
    return SQL.run(session -> session.sql(query)).rethrow();
  }

  private static InMemoryTableScanExec scanOf(Outcome outcome) {
    return outcome.nodes().stream()
        .filter(InMemoryTableScanExec.class::isInstance)
        .map(InMemoryTableScanExec.class::cast)
        .findFirst()
        .orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({"OFF_HEAP, true", "MEMORY_AND_DISK, false"})
  void isBuiltAndReadWithNoRows(String level, boolean adaptive) {
    SQL.set("spark.sql.adaptive.enabled", adaptive);
    List<String> queries =
        List.of(
            "SELECT * FROM t",
            "SELECT note, nested FROM t WHERE customer = 17",
            "SELECT id, price + 1 FROM t WHERE priority = 'priority 3' AND customer < 900",
            "SELECT 1 FROM t WHERE note > 'F' AND 10 DIV (id + 1) = 0");
    List<Outcome> expected = uncached(ORDERS, queries);
    run("CACHE TABLE t OPTIONS ('storageLevel' '%s')".formatted(level));
    for (int i = 0; i < queries.size(); i++) {
      run(queries.get(i)).assertSameAs(expected.get(i)).assertNativeOperators();
    }
    InMemoryRelation table = scanOf(run("SELECT id FROM t")).relation();
    assertThat(table.cacheBuilder().supportsColumnarInput()).isTrue();
  }

  @Test
  void skipsSegmentsAndCountsTheRowsOfTheRest() {
    SQL.execute("CACHE TABLE sorted AS SELECT id FROM range(0, 4000, 1, 4)");
    Outcome outcome = run("SELECT id FROM sorted WHERE id = 1500").assertWhollyNative();
    assertThat(outcome.rows()).containsExactly("[1500]");
    assertThat(scanOf(outcome).longMetric("numOutputRows").value()).isEqualTo(1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "id = 139999; 1",
        "id < 0; 0",
        "id IN (0, 279999); 2",
        "s = 'K1210000'; 4",
        "s > 'K' AND id > 209999; 1",
        "s IS NULL AND id % 9000 = 0; 4"
      })
  void aLookupStartsTasksOnlyWhereItMayMatch(String condition, int tasks) throws TimeoutException {
    String table =
        "SELECT id, if(id < 70000, null, 'k' || (id + 1000000)) COLLATE UTF8_LCASE s FROM range(0, 280000, 1, 4)";
    String query = "SELECT *, spark_partition_id() FROM (%s) WHERE %s".formatted(table, condition);
    Outcome expected = SQL.onStockSpark(session -> session.sql(query));
    SQL.spark().sql(table).cache().count();
    assertThat(tasksOf(query, expected)).isEqualTo(tasks);
  }

  @Test
  void soDoesOneInASortedTableUnderAqeButNotInABarrierStage() throws TimeoutException {
    SQL.set("spark.sql.adaptive.coalescePartitions.enabled", false);
    String query = "SELECT * FROM t WHERE id = 5";
    Outcome expected = uncached("SELECT id FROM range(0, 900, 1, 2)", List.of(query)).get(0);
    run("CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM source ORDER BY id");
    run("CACHE TABLE t");
    assertThat(tasksOf(query, expected)).isEqualTo(1);
    Dataset<Row> rows = SQL.spark().range(0, 900, 1, 2).toDF();
    SQL.spark()
        .createDataFrame(
            rows.rdd()
                .barrier()
                .mapPartitions(
                    (Function1<Iterator<Row>, Iterator<Row>> & Serializable) all -> all,
                    false,
                    Scala.classTag(Row.class)),
            rows.schema())
        .createOrReplaceTempView("t");
    run("CACHE TABLE t");
    assertThat(tasksOf(query, expected)).isEqualTo(2);
  }

  private static int tasksOf(String query, Outcome expected) throws TimeoutException {
    AtomicInteger started = new AtomicInteger();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskStart(SparkListenerTaskStart start) {
            started.incrementAndGet();
          }
        };
    SparkContext spark = SQL.spark().sparkContext();
    spark.listenerBus().waitUntilEmpty();
    spark.addSparkListener(listener);
    scanOf(run(query).assertSameAs(expected).assertNativeOperators());
    spark.listenerBus().waitUntilEmpty();
    spark.removeSparkListener(listener);
    return started.get();
  }

  @Test
  void aTableThatMayChangeWhenComputedAgainGetsEveryTask() throws TimeoutException {
    SQL.spark()
        .udf()
        .register("shifted", (UDF1<Long, Long>) id -> id + SHIFT.get(), DataTypes.LongType);
    SQL.execute("CACHE TABLE moving AS SELECT shifted(id) v FROM range(0, 10, 1, 1)");
    String query = "SELECT v FROM moving WHERE v = 105";
    Outcome before = run(query);
    assertThat(before.rows()).isEmpty();
    assertThat(tasksOf(query, before)).isEqualTo(1);
    SHIFT.set(100);
    SparkEnv.get()
        .blockManager()
        .removeBlock(new RDDBlockId(scanOf(before).baseCacheRDD().id(), 0), true);
    // The first computes it, and the second finds it cached.
    assertThat(run(query).rows()).containsExactly("[105]");
    assertThat(run(query).rows()).containsExactly("[105]");
  }

  @Test
  void aJoinsKeysFilterTheScan() {
    String query =
        "SELECT /*+ BROADCAST(b) */ t.id, note FROM t JOIN range(17, 20) b ON customer = int(b.id)";
    Outcome expected = uncached(ORDERS, List.of(query)).get(0);
    run("CACHE TABLE t OPTIONS ('storageLevel' 'OFF_HEAP')");
    Outcome outcome = run(query).assertSameAs(expected).assertNativeOperators();
    assertThat(outcome.rows()).isNotEmpty();
    assertThat(outcome.nodes())
        .filteredOn(node -> node.nodeName().equals("ColonnadeFilter") && scans(node))
        .extracting(filter -> filter.longMetric("numOutputRows").value())
        .containsExactly((long) outcome.rows().size());
  }

  private static boolean scans(SparkPlan node) {
    return node.children().head().nodeName().equals("TableCacheQueryStage");
  }

  @Test
  void survivesColonnadeBeingTurnedOffOrOn() {
    String query = "SELECT * FROM t WHERE customer < 50";
    Outcome expected = uncached(ORDERS, List.of(query)).get(0);
    run("CACHE LAZY TABLE t");
    SQL.onStockSpark(session -> session.sql(query)).assertSameAs(expected);
    run(query).assertSameAs(expected).assertNativeOperators();

    SQL.execute("UNCACHE TABLE t", "CACHE LAZY TABLE t");
    run(query).assertSameAs(expected).assertNativeOperators();
  }

  @Test
  void takesRowsFromSparksOperators() {
    for (String value : List.of("string(id)", "NULL", "string(id) COLLATE UNICODE")) {
      String query = "SELECT explode(array(id, -id)) n, %s v FROM range(5000)".formatted(value);
      Outcome expected = SQL.onStockSpark(session -> session.sql(query));
      SQL.spark().sql(query).cache();
      scanOf(run(query).assertSameAs(expected));
    }
  }

  @Test
  void readsAWideTableByColumn() {
    String columns =
        IntStream.range(0, 120)
            .mapToObj(i -> "id + %d c%d".formatted(i, i))
            .collect(Collectors.joining(", "));
    String query = "SELECT c119, c3 FROM t WHERE c7 < 30";
    Outcome expected = uncached("SELECT " + columns + " FROM range(3000)", List.of(query)).get(0);
    run("CACHE TABLE t");
    run(query).assertSameAs(expected).assertWhollyNative();
    SQL.set("spark.sql.adaptive.enabled", false);
    run(query).assertSameAs(expected).assertWhollyNative();
  }
}
