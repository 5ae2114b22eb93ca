package dev.colonnade.bench.report;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.launch.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.BiFunction;

/** One workload's results under several off-heap limits. */
public final class MemorySweep {
  private final SortedMap<Size, Results> byLimit;
  private final List<Engine> engines;

  public MemorySweep(SortedMap<Size, Results> byLimit) {
    this.byLimit = byLimit;
    this.engines = byLimit.values().iterator().next().engines();
  }

  public String tables() {
    return table("seconds", (results, engine) -> Figures.seconds(results.totalSeconds(engine)))
        + "\n"
        + table(
            "peak resident MiB",
            (results, engine) -> Figures.mebibytes(results.peakResidentBytes(engine)));
  }

  public String svg(String title) {
    Map<String, List<Double>> series = new LinkedHashMap<>();
    for (Engine engine : engines) {
      series.put(
          engine.toString(),
          byLimit.values().stream().map(results -> results.totalSeconds(engine)).toList());
    }
    List<String> limits = byLimit.keySet().stream().map(Size::toString).toList();
    return new LineChart(limits, series).svg(title, "off-heap memory", "seconds");
  }

  private Table table(String unit, BiFunction<Results, Engine, String> cell) {
    Table table = new Table(unit + ", by off-heap limit", engines);
    byLimit.forEach(
        (limit, results) ->
            table.addRow(
                limit.toString(), engines.stream().map(e -> cell.apply(results, e)).toList()));
    return table;
  }
}
