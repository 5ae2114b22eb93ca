package dev.colonnade.bench.answer;

import static dev.colonnade.bench.answer.AnswerComparison.difference;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswerComparisonTest {
  private static final List<Integer> UNORDERED = List.of();
  private static final List<Integer> BY_FIRST_COLUMN = List.of(0);

  @ParameterizedTest
  @CsvSource({
    "double, 1.0, 1.0000000000001, true",
    "double, 1.0, 1.00001, false",
    "float, 1.0, 1.000001, true",
    "double, NaN, NaN, true",
    "double, NaN, NULL, false",
    "double, 1.0, NULL, false",
    "double, Infinity, 1.0E308, false",
    "double, 0.0, -0.0, false",
    "'decimal(38,13)', 1.0000000000000, 1.0000000000001, false",
    "bigint, 9007199254740992, 9007199254740993, false"
  })
  void onlyFloatingPointMayRound(String type, String expected, String actual, boolean same) {
    assertThat(
            difference(answer(type, UNORDERED, expected), answer(type, UNORDERED, actual))
                .isEmpty())
        .isEqualTo(same);
  }

  @Test
  void unorderedRowsAreAMultiset() {
    Answer expected = answer("int", UNORDERED, "1", "1", "2");
    assertThat(difference(expected, answer("int", UNORDERED, "2", "1", "1"))).isEmpty();
    assertThat(difference(expected, answer("int", UNORDERED, "1", "2", "2")))
        .contains("expected [1] but got [2]");
    assertThat(difference(expected, answer("int", UNORDERED, "1", "2")))
        .contains("expected 3 rows but got 2 rows");
  }

  @Test
  void orderedRowsMayMoveOnlyAmongTies() {
    Answer expected = answer("int int", BY_FIRST_COLUMN, "1 7", "1 8", "2 9");
    assertThat(difference(expected, answer("int int", BY_FIRST_COLUMN, "1 8", "1 7", "2 9")))
        .isEmpty();
    assertThat(difference(expected, answer("int int", BY_FIRST_COLUMN, "2 9", "1 7", "1 8")))
        .contains("out of order: expected [1, 7] but got [2, 9]");
  }

  @Test
  void roundingDoesNotPairTheWrongRows() {
    assertThat(
            difference(
                answer("double int", UNORDERED, "1.0 1", "1.0000000000001 2"),
                answer("double int", UNORDERED, "1.0 2", "1.0000000000001 1")))
        .isEmpty();
  }

  @Test
  void typesMustMatch() {
    assertThat(difference(answer("int", UNORDERED, "1"), answer("bigint", UNORDERED, "1")))
        .contains("expected columns [int] but got [bigint]");
  }

  @Test
  void errorsMatchByCondition() {
    Answer overflow = Answer.failed("ARITHMETIC_OVERFLOW", "one wording");
    assertThat(difference(overflow, Answer.failed("ARITHMETIC_OVERFLOW", "another"))).isEmpty();
    assertThat(difference(overflow, Answer.failed("DIVIDE_BY_ZERO", "another"))).isPresent();
    assertThat(difference(List.of(Answer.NONE, overflow), List.of(Answer.NONE, Answer.NONE)))
        .contains("statement 2: expected error ARITHMETIC_OVERFLOW but got 0 rows");
  }

  private static Answer answer(String types, List<Integer> sortColumns, String... rows) {
    return new Answer(
        List.of(types.split(" ")),
        Arrays.stream(rows).map(row -> List.of(row.split(" "))).toList(),
        sortColumns,
        null);
  }
}
