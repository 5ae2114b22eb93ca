package dev.colonnade.scan;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Types, encodings, codecs and schemas, as Spark and other programs write them. */
class ParquetFormatTest {
  /** The files are to be parquet-java's. */
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness()
          .withOffHeap("128m")
          .with("spark.colonnade.disable", "CostFallback,WriteFiles");

  private static final String EVERY_TYPE =
      """
      SELECT id, id % 3 = 0 AS flag, tinyint(h % 100) AS tiny, smallint(h % 30000) AS small,
        int(h % 2000000000) AS medium, h AS large, float(h / 7) AS single, double(h) / 9 AS twice,
        CAST(h % 1000 / 10 AS DECIMAL(5, 1)) AS d5, CAST(h % 10000000000 / 1000 AS DECIMAL(15, 3)) AS d15,
        CAST(IF(id < 2000, h % 50, h) AS DECIMAL(19, 0)) * 1000.5 AS wide,
        date_add(DATE '2000-01-01', int(h % 9000)) AS day, timestamp_micros(h % 9000000000000000) AS instant,
        CAST(timestamp_millis(h % 9000000000000) AS TIMESTAMP_NTZ) AS local,
        make_ym_interval(0, int(h % 99)) AS months, make_dt_interval(int(h % 99)) AS days,
        concat('kind number ', h % 5) AS kind, repeat(string(h), int(id % 3)) AS text,
        unhex(hex(h)) AS bytes, CAST(NULL AS STRING) AS nothing
      FROM (SELECT id, IF(id % 7 = 3 OR id BETWEEN 500 AND 1300, NULL, xxhash64(id)) AS h FROM range(0, 3000, 1, 1))""";

  private static String newPath() {
    return SQL.directory().resolve(UUID.randomUUID().toString()).toString();
  }

  private static String write(String query, Map<String, String> options) {
    String path = newPath();
    SQL.spark().sql(query).write().options(options).parquet(path);
    return path;
  }

  private static Outcome assertSameOutcome(Function<SparkSession, Dataset<Row>> query) {
    return SQL.run(query).assertSameAs(SQL.onStockSpark(query));
  }

  @ParameterizedTest
  @CsvSource({
    "snappy, v1, true, INT96, false",
    "zstd, v2, true, TIMESTAMP_MICROS, false",
    "lz4, v1, false, TIMESTAMP_MILLIS, true",
    "lz4_raw, v2, false, INT96, true",
    "gzip, v1, true, TIMESTAMP_MICROS, true"
  })
  void readsEveryType(
      String codec, String version, String dictionary, String timestamps, boolean legacyDecimals) {
    SQL.set("spark.sql.parquet.outputTimestampType", timestamps);
    SQL.set("spark.sql.parquet.writeLegacyFormat", legacyDecimals);
    String path =
        write(
            EVERY_TYPE,
            Map.of(
                "compression",
                codec,
                "parquet.writer.version",
                version,
                "parquet.enable.dictionary",
                dictionary,
                "parquet.page.size",
                "3000",
                "parquet.dictionary.page.size",
                "4000",
                "parquet.block.size",
                "100000"));
    String all = "SELECT * FROM parquet.`" + path + "`";
    assertThat(SQL.assertNative(all).metric(ParquetScans.ROW_GROUPS)).isGreaterThan(1);
    SQL.assertNative(all + " WHERE (tiny > 60 OR tiny IS NULL) AND id > 1200 AND NOT flag");
    SQL.assertNative(all + " WHERE kind = 'kind number 2' AND text > '5' AND wide > 0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tinyint(id) | BIGINT | true",
        "int(id) | DOUBLE | true",
        "int(id * 1000) | TINYINT | true",
        "int(id) | DECIMAL(12, 2) | true",
        "id * 99999999999999999 | DECIMAL(25, 5) | true",
        "float(id / 3) | DOUBLE | true",
        "CAST(id / 4 AS DECIMAL(6, 2)) | DECIMAL(9, 4) | true",
        "CAST(id / 4 AS DECIMAL(16, 2)) | DECIMAL(30, 12) | true",
        "CAST(id / 4 AS DECIMAL(22, 2)) | DECIMAL(38, 15) | true",
        "date_from_unix_date(int(id)) | TIMESTAMP_NTZ | true",
        "timestamp_seconds(id) | TIMESTAMP_NTZ | true",
        "string(id) | BINARY | true",
        "CAST(id / 4 AS DECIMAL(6, 2)) | DECIMAL(6, 1) | false",
        "id | INT | false",
        "string(id) | INT | false",
        "array(id) | BIGINT | false"
      })
  void widensOrFailsAsSparkDoes(String value, String type, boolean isReadable) {
    String path = write("SELECT " + value + " AS x FROM range(-9, 9, 1, 1)", Map.of());
    Outcome outcome = assertSameOutcome(spark -> spark.read().schema("x " + type).parquet(path));
    if (isReadable) {
      outcome.rethrow().assertWhollyNative();
    } else {
      assertThat(outcome.error()).isNotNull();
    }
  }

  @Test
  void readsUnsignedIntegers() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            """
            message m { required int32 a (UINT_8); required int32 b (UINT_16);
              required int32 c (UINT_32); optional int64 d (UINT_64); }""");
    String path = newPath();
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(Path.of(path)))
            .withConf(new Configuration())
            .withType(schema)
            .build()) {
      for (int i = -50; i < 50; i++) {
        writer.write(
            new SimpleGroup(schema)
                .append("a", i & 0xFF)
                .append("b", i & 0xFFFF)
                .append("c", i)
                .append("d", i % 3L));
      }
    }
    SQL.assertNative("SELECT * FROM parquet.`" + path + "`");
  }

  @Test
  void matchesColumnsByNameOrId() {
    String path = write("SELECT id AS Key, string(id) AS b FROM range(9)", Map.of());
    Function<SparkSession, Dataset<Row>> query =
        spark -> spark.read().schema("absent DATE, B STRING, key BIGINT").parquet(path);
    SQL.assertSameRows(query).assertWhollyNative();
    SQL.set("spark.sql.caseSensitive", true);
    SQL.assertSameRows(query).assertWhollyNative();

    String withIds = newPath();
    SQL.spark()
        .range(9)
        .select(col("id").as("a", fieldId(1)), col("id").multiply(2).as("b", fieldId(2)))
        .write()
        .parquet(withIds);
    SQL.set("spark.sql.parquet.fieldId.read.enabled", true);
    SQL.assertSameRows(spark -> spark.read().schema(byId("x", "y", "z")).parquet(withIds))
        .assertWhollyNative();
    SQL.assertSameRows(spark -> spark.read().schema(byId("b", "a")).parquet(withIds));
    assertThat(
            assertSameOutcome(
                    spark -> spark.read().schema(byId("x")).parquet(path + "/part-00000*"))
                .error())
        .isNotNull();
  }

  private static Metadata fieldId(int id) {
    return new MetadataBuilder().putLong("parquet.field.id", id).build();
  }

  private static StructType byId(String... names) {
    StructType schema = new StructType();
    for (String name : names) {
      schema = schema.add(name, DataTypes.LongType, true, fieldId(schema.size() + 1));
    }
    return schema;
  }

  @Test
  void addedColumnsHaveTheirDefaults() {
    SQL.table("grown", "SELECT id FROM range(5)");
    SQL.execute(
        "ALTER TABLE grown ADD COLUMNS (s STRING DEFAULT 'a rather long default', d DECIMAL(25, 2) DEFAULT 1.5, n INT)",
        "INSERT INTO grown VALUES (7, NULL, 2, 3)");
    SQL.assertNative("SELECT * FROM grown");
    SQL.assertNative("SELECT id FROM grown WHERE n IS NULL");
  }

  @Test
  void onlyTheFilesThatNeedItGoToSparksReader() {
    String rows =
        "SELECT /*+ COALESCE(1) */ id, date_add(DATE '1500-01-01', int(id)) AS day FROM range(5000)";
    String plain = write(rows, Map.of());
    SQL.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY");
    String julian = write(rows, Map.of());
    Outcome outcome =
        SQL.assertSameRows(
                spark -> spark.read().parquet(plain, julian).where("id > 4000 OR id < 9"))
            .assertNativeOperators();
    assertThat(outcome.metric(ParquetScans.SPARK_READER_FILES)).isEqualTo(1);
    assertThat(outcome.metric(ParquetScans.NATIVE_FILES)).isEqualTo(1);
    SQL.assertNative("SELECT id FROM parquet.`" + julian + "`");
  }
}
