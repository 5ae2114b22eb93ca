package dev.colonnade.bench.answer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement gave: rows, or an error.
 *
 * @param types each column's type, as Spark's catalog writes it
 * @param rows each value as text that tells it from every other value of its type
 * @param sortColumns the columns that the query orders its rows by
 */
public record Answer(
    List<String> types,
    List<List<String>> rows,
    List<Integer> sortColumns,
    @Nullable Failure failure) {

  /** The text of SQL's null. Strings are quoted, so none looks like it. */
  public static final String NULL = "NULL";

  /** The answer of a command, or of a query whose rows were discarded. */
  public static final Answer NONE = new Answer(List.of(), List.of(), List.of(), null);

  /**
   * Why a statement failed.
   *
   * @param condition Spark's error condition, or else the exception's class
   */
  public record Failure(String condition, String message) {}

  public static Answer failed(String condition, String message) {
    return new Answer(List.of(), List.of(), List.of(), new Failure(condition, message));
  }
}
