package dev.colonnade.scan;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.AtomicType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Apache's parquet-testing files, which many programs wrote. It is skipped without them. */
class OtherWritersTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness().withOffHeap("128m");

  @Test
  void readsEveryFile() throws IOException {
    SQL.set("spark.sql.datetime.java8API.enabled", true);
    List<String> notNative = new ArrayList<>();
    for (Path file : files()) {
      Function<SparkSession, Dataset<Row>> query = spark -> spark.read().parquet(file.toString());
      Outcome actual = SQL.run(query);
      Outcome expected = SQL.onStockSpark(query);
      if (expected.error() != null && actual.error() == null) {
        // Only Spark's row-based reader knows some encodings.
        SQL.set("spark.sql.parquet.enableVectorizedReader", false);
        expected = SQL.onStockSpark(query);
        SQL.set("spark.sql.parquet.enableVectorizedReader", true);
      }
      try {
        actual.assertSameAs(expected);
      } catch (AssertionError | Exception e) {
        throw new AssertionError(file.toString(), e);
      }
      if (actual.error() != null || actual.metric(ParquetScans.NATIVE_FILES) == 0) {
        notNative.add(file.getFileName().toString());
      }
    }
    // Spark refuses these, or they have a layout or a codec that is left to its reader.
    assertThat(notNative)
        .map(name -> name.replace(".parquet", ""))
        .isSubsetOf(
            "byte_stream_split_extended.gzip",
            "float16_zeros_and_nans",
            "floating_orders_nan_count",
            "incorrect_map_schema",
            "map_no_value",
            "non_hadoop_lz4_compressed",
            "old_list_structure",
            "repeated_no_annotation",
            "unknown-logical-type");
  }

  /** Their statistics are truncated, NaN, deprecated or absent, and must drop no matching row. */
  @Test
  @EnabledIfSystemProperty(named = "colonnade.test.formats", matches = "true")
  void filtersEveryFileThatSparkReads() throws IOException {
    SQL.set("spark.sql.datetime.java8API.enabled", true);
    long nativeFiles = 0;
    for (Path file : files()) {
      Function<SparkSession, Dataset<Row>> read = spark -> spark.read().parquet(file.toString());
      Outcome whole = SQL.onStockSpark(read);
      if (whole.error() != null || whole.rows().isEmpty()) {
        continue;
      }
      List<Column> conditions = conditionsOn(read.apply(SQL.spark()));
      Function<SparkSession, Dataset<Row>> query =
          read.andThen(rows -> conditions.stream().map(rows::where).reduce(rows, Dataset::union));
      try {
        nativeFiles += SQL.assertSameRows(query).metric(ParquetScans.NATIVE_FILES);
      } catch (AssertionError | Exception e) {
        throw new AssertionError(file.toString(), e);
      }
    }
    assertThat(nativeFiles).isGreaterThan(files().size());
  }

  /** Compares each flat column with the middle row's value. */
  private static List<Column> conditionsOn(Dataset<Row> table) {
    List<Row> rows = table.collectAsList();
    Row middle = rows.get(rows.size() / 2);
    return Stream.of(table.schema().fields())
        .filter(field -> field.dataType() instanceof AtomicType)
        .flatMap(
            field -> {
              Column column = col('`' + field.name() + '`');
              Object value = middle.getAs(field.name());
              return Stream.of(
                  column.equalTo(value), column.gt(value), column.lt(value), column.isNull());
            })
        .toList();
  }

  /** Spark can't infer this file's schema or read its split columns, but each has a plain twin. */
  @Test
  void readsByteStreams() {
    Path file = folder().resolve("byte_stream_split_extended.gzip.parquet");
    Map.of(
            "float",
            "FLOAT",
            "double",
            "DOUBLE",
            "int32",
            "INT",
            "int64",
            "BIGINT",
            "flba5",
            "BINARY",
            "decimal",
            "DECIMAL(7, 3)")
        .forEach(
            (name, type) ->
                SQL.run(readColumn(file, name + "_byte_stream_split", type))
                    .assertWhollyNative()
                    .assertSameAs(
                        SQL.onStockSpark(readColumn(file, name + "_plain", type)).rethrow()));
  }

  private static Function<SparkSession, Dataset<Row>> readColumn(
      Path file, String name, String type) {
    return spark -> spark.read().schema(name + " " + type).parquet(file.toString());
  }

  private static List<Path> files() throws IOException {
    try (Stream<Path> all = Files.list(folder())) {
      return all.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }

  private static Path folder() {
    Path folder = Path.of(System.getProperty("colonnade.shared", "absent"), "parquet-testing");
    assumeTrue(Files.isDirectory(folder));
    return folder;
  }
}
