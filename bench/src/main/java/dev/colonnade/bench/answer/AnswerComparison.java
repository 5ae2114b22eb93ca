package dev.colonnade.bench.answer;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Compares answers as strictly as SQL allows. Values must be equal, except that floating-point
 * columns may differ by what the order of a sum explains. Rows may come in any order that the
 * query's ORDER BY permits.
 */
public final class AnswerComparison {
  private static final Map<String, Double> RELATIVE_TOLERANCE =
      Map.of("double", 1e-9, "float", 1e-5);

  private final List<String> types;

  private AnswerComparison(List<String> types) {
    this.types = types;
  }

  /** Describes the first difference between two runs of the same statements, if there is one. */
  public static Optional<String> difference(List<Answer> expected, List<Answer> actual) {
    for (int i = 0; i < expected.size(); i++) {
      String place = expected.size() == 1 ? "" : "statement " + (i + 1) + ": ";
      Optional<String> difference = difference(expected.get(i), actual.get(i));
      if (difference.isPresent()) {
        return difference.map(place::concat);
      }
    }
    return Optional.empty();
  }

  static Optional<String> difference(Answer expected, Answer actual) {
    if (!outcome(expected).equals(outcome(actual))) {
      Answer.Failure failure = actual.failure();
      return expected(outcome(expected), failure == null ? outcome(actual) : failure.message());
    }
    if (!expected.types().equals(actual.types())) {
      return expected("columns " + expected.types(), actual.types());
    }
    return new AnswerComparison(expected.types()).rowDifference(expected, actual);
  }

  private static String outcome(Answer answer) {
    Answer.Failure failure = answer.failure();
    return failure == null ? answer.rows().size() + " rows" : "error " + failure.condition();
  }

  private static Optional<String> expected(Object expected, Object actual) {
    return Optional.of("expected " + expected + " but got " + actual);
  }

  private Optional<String> rowDifference(Answer expected, Answer actual) {
    List<Integer> allColumns = IntStream.range(0, types.size()).boxed().toList();
    return firstUnequal(sorted(expected.rows()), sorted(actual.rows()), allColumns)
        .or(
            () ->
                firstUnequal(expected.rows(), actual.rows(), expected.sortColumns())
                    .map("out of order: "::concat));
  }

  private Optional<String> firstUnequal(
      List<List<String>> expected, List<List<String>> actual, List<Integer> columns) {
    for (int row = 0; row < expected.size(); row++) {
      for (int column : columns) {
        if (!sameValue(column, expected.get(row).get(column), actual.get(row).get(column))) {
          return expected(expected.get(row), actual.get(row));
        }
      }
    }
    return Optional.empty();
  }

  private boolean sameValue(int column, String expected, String actual) {
    Double tolerance = RELATIVE_TOLERANCE.get(types.get(column));
    if (tolerance == null || expected.equals(actual)) {
      return expected.equals(actual);
    }
    double wanted = number(expected);
    // Zero is left out so that a wrong sign shows.
    return Double.isFinite(wanted)
        && wanted != 0
        && Math.abs(wanted - number(actual)) <= tolerance * Math.abs(wanted);
  }

  /** Exact columns decide first, so that rounding can't pair the wrong rows. */
  private List<List<String>> sorted(List<List<String>> rows) {
    Comparator<List<String>> exact = (unusedLeft, unusedRight) -> 0;
    Comparator<List<String>> floating = exact;
    for (int i = 0; i < types.size(); i++) {
      int column = i;
      if (RELATIVE_TOLERANCE.containsKey(types.get(column))) {
        floating =
            floating
                .thenComparingDouble(row -> number(row.get(column)))
                .thenComparing(row -> row.get(column));
      } else {
        exact = exact.thenComparing(row -> row.get(column));
      }
    }
    return rows.stream().sorted(exact.thenComparing(floating)).toList();
  }

  private static double number(String value) {
    return value.equals(Answer.NULL) ? Double.NaN : Double.parseDouble(value);
  }
}
