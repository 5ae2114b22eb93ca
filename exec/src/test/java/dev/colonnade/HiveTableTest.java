package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive's tables and functions. Run it with {@code ./run test formats}. */
@EnabledIfSystemProperty(named = "colonnade.test.formats", matches = "true")
class HiveTableTest {
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness()
          .with("spark.sql.catalogImplementation", "hive")
          .with("spark.hadoop.javax.jdo.option.ConnectionURL", "jdbc:derby:memory:hive;create=true")
          .with("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict");

  private static final String GROUPS =
      "SELECT part, name, count(*), sum(price), sum(size(tags)) FROM %s WHERE id > 10 AND part < 2 GROUP BY ALL";

  @BeforeAll
  static void createSource() {
    SQL.table(
        "source",
        """
        SELECT id, if(id % 13 = 0, null, 'name ' || id % 50) AS name,
          cast(id / 7 AS decimal(12, 2)) AS price, array(id, null) AS tags, int(id % 3) AS part
        FROM range(0, 6000, 1, 1)""");
  }

  @ParameterizedTest
  @ValueSource(strings = {"textfile", "orc", "parquet"})
  void hivesReadersAndWritersMeetNativeOperators(String format) {
    SQL.set("spark.sql.hive.convertMetastoreOrc", false);
    SQL.set("spark.sql.hive.convertMetastoreParquet", false);
    String table = create("by_hive_" + format, format);
    Outcome read = SQL.assertSameRows(GROUPS.formatted(table)).assertHas("ColonnadeHashAggregate");
    assertThat(read.sparkOperators()).containsExactly("HiveTableScanExec");
  }

  @Test
  void aParquetTableIsReadNatively() {
    SQL.assertNative(GROUPS.formatted(create("converted", "parquet")));
  }

  @Test
  void aFunctionStaysInsideTheNativeStage() {
    SQL.execute(
        "CREATE TEMPORARY FUNCTION generic AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'",
        "CREATE TEMPORARY FUNCTION simple AS 'org.apache.hadoop.hive.ql.udf.UDFHex'");
    Outcome outcome =
        SQL.assertSameRows(
            "SELECT generic(name), simple(id % 20), count(*) FROM source GROUP BY ALL");
    assertThat(outcome.assertNativeOperators().metric("jvmRows")).isPositive();
  }

  private static String create(String table, String format) {
    String create = "CREATE TABLE %s STORED AS %s PARTITIONED BY (part) AS FROM source";
    SQL.run(spark -> spark.sql(create.formatted(table, format))).rethrow();
    SQL.onStockSpark(spark -> spark.table(table))
        .assertSameAs(SQL.onStockSpark(spark -> spark.table("source")));
    return table;
  }
}
