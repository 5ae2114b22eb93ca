package dev.colonnade.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.SqlHarness;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A reader that shares no code with Spark's finds the same rows in our files as in Spark's. Run it
 * with {@code ./run test formats}.
 */
@EnabledIfSystemProperty(named = "colonnade.test.formats", matches = "true")
class DuckDbReadTest {
  @RegisterExtension static final SqlHarness SQL = new SqlHarness();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "OPTIONS (compression 'zstd', 'parquet.block.size' 90000, 'parquet.page.size' 1000)",
        "OPTIONS (compression 'none', 'parquet.dictionary.page.size' 2000) PARTITIONED BY (part)"
      })
  void readsEveryType(String clauses) throws SQLException {
    String query =
        """
        SELECT *, id %% 3 AS part, array(c12, null) AS list, if(c0, null, struct(c3, c11)) AS pair,
          map(id, array_repeat(c9, c1 %% 3)) AS keyed
        FROM (SELECT id, %s FROM (
          SELECT id, if(id %% 11 = 0, null, xxhash64(id DIV 3) DIV 2) AS n FROM range(0, 5000, 1, 1)))"""
            .formatted(ParquetWriteTest.EVERY_TYPE_OF_N);
    WrittenTable expected = WrittenTable.bySpark(SQL, clauses, query);
    WrittenTable actual = WrittenTable.byColonnade(SQL, clauses, query);
    actual.write().assertHas("ColonnadeWriteFiles");
    // The filters make it trust the statistics and the dictionaries.
    for (String filter :
        List.of("true", "id BETWEEN 2040 AND 2050", "c4 IS NULL", "c12 > '\u00e94'")) {
      assertThat(rows(actual, filter)).isNotEmpty().isEqualTo(rows(expected, filter));
    }
  }

  private static List<String> rows(WrittenTable table, String filter) throws SQLException {
    String query =
        "SELECT t::VARCHAR FROM read_parquet('%s/**/*.parquet') t WHERE %s ORDER BY id"
            .formatted(table.directory(), filter);
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(result.getString(1));
      }
      return rows;
    }
  }
}
