package dev.colonnade.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.Settings;
import dev.colonnade.testing.SqlHarness;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.util.ArrowUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.collection.Iterator;

/** The Arrow batches that toPandas and toArrow collect. */
class ArrowResultsTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness();

  private static final String FLAT =
      """
      SELECT id, n % 2 = 0, tinyint(n % 100), n / 7, cast(n AS decimal(25, 2)), repeat('ab' || n, n % 5),
        date_from_unix_date(int(n)), timestamp_seconds(n) FROM numbers WHERE id % 7 > 0""";

  private static final String NESTED =
      """
      SELECT if(n > 0, sequence(0, n % 9), null), array_repeat(n % 2 = 0, int(id % 3)), array(null, null), null,
        if(n % 5 > 0, struct(n, repeat('ab', n % 20), array(cast(n AS decimal(25, 2)), null), struct(n / 7)), null),
        if(n % 4 > 0, map(string(id), array(struct(tinyint(n % 9))), '', null), null), map_filter(map(id, n), (k, v) -> v > 8000),
        array(array(''), array_repeat(string(n), int(id % 2)), null), string(n) COLLATE UTF8_LCASE, struct(),
        array(cast(n AS decimal(9, 1))), array_repeat(smallint(1), if(id = 7, 100000, 0))
      FROM numbers""";

  @BeforeAll
  static void createTable() {
    SQL.table("numbers", "SELECT id, if(id % 11 = 0, null, id) AS n FROM range(0, 9000, 1, 1)");
  }

  @ParameterizedTest
  @ValueSource(ints = {333, 5000, 0})
  void flatColumnsFillSparksBatchesWithNoRows(int maxRows) throws IOException {
    SQL.set("spark.sql.execution.arrow.maxRecordsPerBatch", maxRows);
    assertSparksBatches(FLAT, true);
  }

  @Test
  void soDoTheLastStageOfAnAdaptivePlanAndNoColumnsOrRows() throws IOException {
    assertSparksBatches("SELECT n % 9 AS g, sum(id) FROM numbers GROUP BY g ORDER BY g", true);
    assertSparksBatches("SELECT * EXCEPT (id, n) FROM numbers WHERE n > 5", true);
    assertSparksBatches("SELECT * FROM numbers WHERE n % 2 = 3", true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void soDoNestedColumnsAndLargeStrings(boolean large) throws IOException {
    SQL.set("spark.sql.execution.arrow.useLargeVarTypes", large);
    SQL.set("spark.sql.execution.arrow.maxRecordsPerBatch", 5001);
    assertSparksBatches(FLAT, true);
    assertSparksBatches(NESTED, true);
  }

  @Test
  void calendarIntervalsAndRepeatedFieldNamesGoByRow() throws IOException {
    SQL.set("spark.sql.execution.pandas.structHandlingMode", "row");
    assertSparksBatches(
        "SELECT named_struct('x', 1Y, 'a', id, 'a', n) FROM numbers WHERE id < 9", false);
    assertSparksBatches("SELECT array(make_interval(0, int(n))) FROM numbers WHERE id < 9", false);
  }

  private static void assertSparksBatches(String query, boolean byColumn) throws IOException {
    SQL.set(Settings.ENABLED, false);
    List<String> expected = batches(query);
    SQL.set(Settings.ENABLED, true);
    assertThat(batches(query)).isEqualTo(expected);
    RDD<Boolean> wentByColumn =
        Partitions.map(
            dataset(query).toArrowBatchRdd(),
            Boolean.class,
            (index, messages) -> Iterator.single(messages instanceof ArrowResults));
    assertThat(wentByColumn.toJavaRDD().collect()).containsOnly(byColumn);
  }

  private static List<String> batches(String query) throws IOException {
    Dataset<Row> rows = dataset(query);
    boolean large = SQL.spark().sessionState().conf().arrowUseLargeVarTypes();
    Schema schema = ArrowUtils.toArrowSchema(rows.schema(), "UTC", false, large);
    List<String> batches = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator)) {
      for (byte[] message : rows.toArrowBatchRdd().toJavaRDD().collect()) {
        ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(message)));
        try (ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(in, allocator)) {
          new VectorLoader(root).load(batch);
          batches.add(root.contentToTSVString());
        }
      }
    }
    return batches;
  }

  private static Dataset<Row> dataset(String query) {
    return (Dataset<Row>) SQL.spark().sql(query);
  }
}
