package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Iceberg and Delta tables feed native operators. Run it with {@code ./run test formats}. */
@EnabledIfSystemProperty(named = "colonnade.test.formats", matches = "true")
class TableFormatTest {
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness()
          .with(
              "spark.sql.extensions",
              "io.delta.sql.DeltaSparkSessionExtension,"
                  + "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
          .with(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
          .with("spark.databricks.delta.snapshotPartitions", "1")
          .with("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
          .with("spark.sql.catalog.ice.type", "hadoop");

  private static final String MERGE_ON_READ =
      "'write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read'";

  @BeforeAll
  static void createSources() {
    SQL.spark()
        .conf()
        .set("spark.sql.catalog.ice.warehouse", SQL.directory().resolve("ice").toString());
    SQL.table(
        "first",
        """
        SELECT id, int(id % 3) AS part, if(id % 13 = 0, null, 'name ' || id % 50) AS name,
          cast(id / 7 AS decimal(12, 2)) AS price FROM range(0, 6000, 1, 1)""");
    SQL.table("changes", "SELECT id * 5 AS key, 'new ' || id AS text FROM range(600, 1500, 1, 1)");
  }

  static Stream<Arguments> formats() {
    return Stream.of(
        Arguments.of("ice.db.copied", "iceberg", "'format-version' = '2'"),
        Arguments.of("ice.db.positions", "iceberg", "'format-version' = '2', " + MERGE_ON_READ),
        Arguments.of("ice.db.vectors", "iceberg", "'format-version' = '3', " + MERGE_ON_READ),
        Arguments.of("by_id", "delta", "'delta.columnMapping.mode' = 'id'"),
        Arguments.of(
            "vectors",
            "delta",
            "'delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = 'true'"));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void deletesRenamesAndMergesGiveSparksRows(String table, String format, String properties) {
    String reference = table + "_by_spark";
    for (String statement : history(format, properties)) {
      SQL.execute(statement.replace("$t", reference));
      SQL.run(spark -> spark.sql(statement.replace("$t", table))).rethrow();
    }
    Outcome expected = SQL.onStockSpark(spark -> spark.table(reference)).rethrow();
    assertThat(expected.rows()).hasSizeBetween(4000, 6000);
    SQL.onStockSpark(spark -> spark.table(table)).assertSameAs(expected);

    Outcome read =
        SQL.assertSameRows(
            """
            SELECT part, label, count(*), sum(id), max(text), count(price)
            FROM %s LEFT JOIN changes ON id = key WHERE id > 10 GROUP BY ALL"""
                .formatted(table));
    read.assertHas("ColonnadeSortAggregate", "ColonnadeBroadcastHashJoin");
    // Only the format's own reader knows its deletes and its columns' names.
    assertThat(read.sparkOperators()).containsAnyOf("BatchScanExec", "FileSourceScanExec");
  }

  /** The price that is added is a new column, so old files' prices must not show through. */
  private static List<String> history(String format, String properties) {
    return List.of(
        "CREATE TABLE $t USING %s PARTITIONED BY (part) TBLPROPERTIES (%s) AS FROM first"
            .formatted(format, properties),
        "DELETE FROM $t WHERE id % 7 = 0",
        "ALTER TABLE $t RENAME COLUMN name TO label",
        "ALTER TABLE $t DROP COLUMN price",
        "ALTER TABLE $t ADD COLUMN price decimal(12, 2)",
        """
        MERGE INTO $t USING changes ON id = key
        WHEN MATCHED AND key % 2 = 0 THEN DELETE
        WHEN MATCHED THEN UPDATE SET label = text, price = 1.5
        WHEN NOT MATCHED THEN INSERT (id, part, label, price) VALUES (key, 1, text, 2.5)""");
  }
}
