package dev.colonnade.fuzz;

import static dev.colonnade.fuzz.RandomValues.pick;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.colonnade.Settings;
import dev.colonnade.testing.SqlHarness;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Rows under the column names that the grammar uses, with random types, values and encodings. */
record RandomTable(String schema, List<Row> rows, Map<String, String> options, boolean cached) {
  private static final String WIDE = "_wide";
  private static final String UNCACHED = "uncached_";

  /** Only the wide view of a table has these, since many operators refuse some of them. */
  private static final String[] RARE_COLUMNS = {"o", "n", "v", "c", "m", "r", "u", "j"};

  /** With no edges, most queries finish under ANSI. */
  static RandomTable make(Random random, double edgeShare, List<Integer> rowCounts) {
    RandomValues values = new RandomValues(random, edgeShare);
    int intBits = pick(random, List.of(8, 16, 32));
    int shortPrecision = 1 + random.nextInt(18);
    int shortScale = random.nextInt(shortPrecision / 2 + 1);
    int longPrecision = 19 + random.nextInt(20);
    int longScale = random.nextInt(longPrecision + 1);
    boolean floats = random.nextInt(3) == 0;
    RandomType anyType = RandomType.any(values);
    RandomType keyType = RandomType.key(values);
    String schema =
        "id BIGINT, k INT, i %s, l BIGINT, d DECIMAL(%d, %d), e DECIMAL(%d, %d), f %s, s STRING, t STRING, b BOOLEAN, y DATE, z TIMESTAMP, a ARRAY<INT>, o BINARY, n TIMESTAMP_NTZ, v INTERVAL DAY TO SECOND, c STRING COLLATE UTF8_LCASE, m MAP<STRING, BIGINT>, r STRUCT<p: DECIMAL(25, 3), q: ARRAY<STRING>>, u %s, j %s"
            .formatted(
                Map.of(8, "TINYINT", 16, "SMALLINT", 32, "INT").get(intBits),
                shortPrecision,
                shortScale,
                longPrecision,
                longScale,
                floats ? "FLOAT" : "DOUBLE",
                anyType.ddl(),
                keyType.ddl());
    List<Supplier<Object>> columns =
        Stream.<Supplier<Object>>of(
                () -> random.nextInt(5),
                () -> values.boxedInteger(intBits),
                () -> values.integer(64),
                () -> values.decimal(shortPrecision, shortScale),
                () -> values.decimal(longPrecision, longScale),
                () -> floats ? (Object) (float) values.real() : (Object) values.real(),
                values::text,
                () -> values.text() + (random.nextBoolean() ? "" : random.nextInt(9999)),
                random::nextBoolean,
                values::date,
                values::time,
                () ->
                    Arrays.copyOfRange(
                        new Integer[] {1, null, random.nextInt(9)}, random.nextInt(4), 3),
                () -> values.text().getBytes(UTF_8),
                () -> LocalDateTime.ofInstant(values.time(), ZoneOffset.UTC),
                () -> Duration.of(values.integer(48), ChronoUnit.MICROS),
                values::text,
                () -> random.nextBoolean() ? Map.of() : Map.of(values.text(), values.integer(64)),
                () ->
                    RowFactory.create(
                        random.nextBoolean() ? null : values.decimal(25, 3),
                        Arrays.copyOf(new String[] {values.text(), null}, random.nextInt(3))),
                anyType.values(),
                keyType.values())
            .map(values::withNulls)
            .toList();
    List<Row> rows = new ArrayList<>();
    for (long id = pick(random, rowCounts) - 1L; id >= 0; id--) {
      rows.add(
          RowFactory.create(
              Stream.concat(Stream.of(id), columns.stream().map(Supplier::get)).toArray()));
    }
    // Spark misreads the strings of uncompressed v2 pages.
    List<String> format =
        pick(
            random,
            List.of(
                List.of("v1", "none"),
                List.of("v1", "snappy"),
                List.of("v2", "zstd"),
                List.of("v2", "snappy")));
    Map<String, String> options =
        Map.of(
            "parquet.enable.dictionary", String.valueOf(random.nextBoolean()),
            "parquet.writer.version", format.get(0),
            "parquet.page.row.count.limit", pick(random, List.of("100", "20000")),
            "parquet.block.size", pick(random, List.of("20000", "100000000")),
            // A batch never spans row groups.
            "parquet.block.row.count.limit",
                pick(random, List.of("63", "64", "129", "1000", "9999", "9999")),
            "compression", format.get(1));
    return new RandomTable(schema, rows, options, random.nextInt(4) == 0);
  }

  /** Each half of the rows. */
  Stream<RandomTable> halves() {
    int middle = rows.size() / 2;
    return middle == 0
        ? Stream.empty()
        : Stream.of(rows.subList(0, middle), rows.subList(middle, rows.size()))
            .map(half -> new RandomTable(schema, half, options, cached));
  }

  /** Stock Spark writes the files, so that they hold these rows whatever our writer does. */
  void register(SqlHarness sql, String name) {
    SparkSession spark = sql.spark();
    String path = sql.directory().resolve(name).toString();
    spark.catalog().dropTempView(name + WIDE);
    sql.set(Settings.ENABLED, false);
    spark
        .createDataFrame(rows, StructType.fromDDL(schema))
        .write()
        .mode("overwrite")
        .options(options)
        .parquet(path);
    sql.set(Settings.ENABLED, true);
    createViews(spark.read().schema(schema).parquet(path), name);
    // The cache is ours whichever engine reads it, and an option keeps these files out of it.
    createViews(
        spark.read().schema(schema).option("uncached", true).parquet(path), UNCACHED + name);
    if (cached) {
      spark.catalog().cacheTable(name + WIDE);
    }
  }

  /** The same query over the same rows, none of them cached. */
  static String uncached(String query) {
    return query.replaceAll("\\bt[12]", UNCACHED + "$0");
  }

  private static void createViews(Dataset<Row> rows, String name) {
    rows.createOrReplaceTempView(name + WIDE);
    rows.drop(RARE_COLUMNS).createOrReplaceTempView(name);
  }
}
