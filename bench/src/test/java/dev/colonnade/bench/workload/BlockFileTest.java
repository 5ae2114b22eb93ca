package dev.colonnade.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockFileTest {
  @Test
  void readsNamesSettingsAndStatements() {
    String text =
        """
        -- A comment of several words is no header.
        -- first
        -- conf: a.b = x=y
        SELECT ';' AS one,
          2;
        NOOP SELECT 3;

        -- second
        SELECT 4;
        """;
    assertThat(BlockFile.parse("f.sql", text))
        .containsExactly(
            new Block(
                "first", Map.of("a.b", "x=y"), List.of("SELECT ';' AS one,\n  2", "NOOP SELECT 3")),
            new Block("second", Map.of(), List.of("SELECT 4")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      quoteCharacter = '"',
      value = {
        "SELECT 1;                    > f.sql:1: expected a '-- name' line first",
        "-- a|SELECT 1|-- b|SELECT 2; > f.sql:3: the last statement of 'a' has no closing ';'",
        "-- a|SELECT 1                > f.sql:2: the last statement of 'a' has no closing ';'",
        "-- a|-- b|SELECT 2;          > f.sql:2: block 'a' has no statements",
        "-- a|SELECT 1;|-- a          > f.sql:3: a second block is named 'a'",
        "-- a|-- conf: x              > f.sql:2: expected '-- conf: key=value'",
        "|                            > f.sql has no blocks; start one with '-- name'"
      })
  void namesTheLineOfAMistake(String lines, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BlockFile.parse("f.sql", lines.replace('|', '\n')))
        .withMessage(message);
  }

  @Test
  void selectionKeepsSetUp() throws IOException {
    assertThat(BlockFile.select(BlockFile.bundled("cache.sql"), List.of("group")))
        .extracting(Block::name)
        .containsExactly("_build", "group");
  }

  @Test
  void summaryOfShufflesLeavesOutSetUpAndBaselines() throws IOException {
    assertThat(BlockFile.bundled("shuffle.sql")).filteredOn(Block::countsInSummary).hasSize(7);
  }

  @Test
  void blocksThatChangeTablesRunOnce() throws IOException {
    assertThat(BlockFile.bundled("stress.sql"))
        .filteredOn(block -> !block.repeatable())
        .extracting(Block::name)
        .containsExactly("_settings", "_setup", "big_sort", "cache_bigger_than_memory");
  }
}
