package dev.colonnade.bench.report;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;

/** A Markdown table that also lines up in a terminal. All but the first column align right. */
final class Table {
  private static final int MIN_WIDTH = 3;

  private final List<List<String>> rows = new ArrayList<>();

  Table(String corner, List<?> headings) {
    addRow(corner, headings);
  }

  /** A row may be shorter than the heading. */
  void addRow(String label, List<?> cells) {
    List<String> row = new ArrayList<>(List.of(label));
    cells.forEach(cell -> row.add(cell.toString()));
    rows.add(row);
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.get(0).size()];
    List<String> rule = new ArrayList<>();
    for (int column = 0; column < widths.length; column++) {
      widths[column] = MIN_WIDTH;
      for (List<String> row : rows) {
        widths[column] = Math.max(widths[column], cell(row, column).length());
      }
      rule.add("-".repeat(widths[column] - 1) + (column == 0 ? "-" : ":"));
    }
    StringBuilder text = new StringBuilder(line(rows.get(0), widths)).append(line(rule, widths));
    rows.stream().skip(1).forEach(row -> text.append(line(row, widths)));
    return text.toString();
  }

  private static String line(List<String> row, int[] widths) {
    StringBuilder line = new StringBuilder("| ").append(Strings.padEnd(row.get(0), widths[0], ' '));
    for (int column = 1; column < widths.length; column++) {
      line.append(" | ").append(Strings.padStart(cell(row, column), widths[column], ' '));
    }
    return line.append(" |\n").toString();
  }

  private static String cell(List<String> row, int column) {
    return column < row.size() ? row.get(column) : "";
  }
}
