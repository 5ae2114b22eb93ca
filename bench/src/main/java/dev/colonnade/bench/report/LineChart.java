package dev.colonnade.bench.report;

import com.google.errorprone.annotations.FormatMethod;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;

/** A small SVG line chart over evenly spaced categories. A NaN is drawn as a failure. */
final class LineChart {
  private static final int WIDTH = 640;
  private static final int HEIGHT = 360;
  private static final int LEFT = 64;
  private static final int RIGHT = WIDTH - 130;
  private static final int TOP = 44;
  private static final int BOTTOM = HEIGHT - 52;
  private static final int MAX_GRID_STEPS = 6;
  private static final int LINE_SPACING = 16;

  /** Safe for the colour-blind. Taken from the end, so that the last series is always blue. */
  private static final List<String> COLORS = List.of("#009e73", "#777777", "#e69f00", "#0072b2");

  private final List<String> categories;
  private final Map<String, List<Double>> series;
  private final double gridStep;
  private final int gridSteps;
  private final StringBuilder svg = new StringBuilder();

  LineChart(List<String> categories, Map<String, List<Double>> series) {
    this.categories = categories;
    this.series = series;
    double max =
        series.values().stream()
            .flatMap(List::stream)
            .filter(value -> value > 0)
            .max(Double::compare)
            .orElse(1.0);
    gridStep = roundUp(max / MAX_GRID_STEPS);
    gridSteps = (int) Math.ceil(max / gridStep);
  }

  String svg(String title, String xLabel, String yLabel) {
    svg.setLength(0);
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'"
            + " font-family='sans-serif' font-size='12'>",
        WIDTH, HEIGHT);
    add("<rect width='%d' height='%d' fill='white'/>", WIDTH, HEIGHT);
    text(WIDTH / 2.0, 20, "middle", "black", title);
    text((LEFT + RIGHT) / 2.0, HEIGHT - 12, "middle", "black", xLabel);
    text(LEFT - 8, TOP - 14, "end", "black", yLabel);
    drawAxes();
    int index = 0;
    for (Map.Entry<String, List<Double>> line : series.entrySet()) {
      drawSeries(index++, line.getKey(), line.getValue());
    }
    return svg.append("</svg>\n").toString();
  }

  private void drawAxes() {
    for (int step = 0; step <= gridSteps; step++) {
      double value = step * gridStep;
      add("<path d='M%d %.1fH%d' stroke='#dddddd'/>", LEFT, y(value), RIGHT);
      BigDecimal label = BigDecimal.valueOf(value).round(MathContext.DECIMAL32);
      text(LEFT - 8, y(value) + 4, "end", "black", label.stripTrailingZeros().toPlainString());
    }
    for (int i = 0; i < categories.size(); i++) {
      text(x(i), BOTTOM + 18, "middle", "black", categories.get(i));
    }
  }

  private void drawSeries(int index, String name, List<Double> values) {
    String color = COLORS.get(Math.floorMod(index - series.size(), COLORS.size()));
    double labelY = TOP + LINE_SPACING * (index + 1);
    text(RIGHT + 16, labelY, "start", color, name);
    for (int i = 0; i < values.size(); i++) {
      double value = values.get(i);
      if (Double.isNaN(value)) {
        text(x(i), labelY, "middle", color, "failed");
        continue;
      }
      add("<circle cx='%.1f' cy='%.1f' r='4' fill='%s'/>", x(i), y(value), color);
      if (i > 0 && !values.get(i - 1).isNaN()) {
        add(
            "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='2'/>",
            x(i - 1), y(values.get(i - 1)), x(i), y(value), color);
      }
    }
  }

  private double x(int category) {
    return LEFT + (RIGHT - LEFT) * (category + 0.5) / categories.size();
  }

  private double y(double value) {
    return BOTTOM - (BOTTOM - TOP) * value / (gridStep * gridSteps);
  }

  private void text(double x, double y, String anchor, String color, String content) {
    add(
        "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>",
        x, y, anchor, color, StringEscapeUtils.escapeXml10(content));
  }

  @FormatMethod
  private void add(String element, Object... values) {
    svg.append(String.format(Locale.ROOT, element, values)).append('\n');
  }

  /** The next of 1, 2 and 5 times a power of ten. */
  private static double roundUp(double value) {
    double power = Math.pow(10, Math.floor(Math.log10(value)));
    for (int factor : new int[] {1, 2, 5}) {
      if (value <= factor * power) {
        return factor * power;
      }
    }
    return 10 * power;
  }
}
