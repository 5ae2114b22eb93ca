package dev.colonnade.bench.workload;

import java.util.List;
import java.util.Map;

/**
 * All that one engine's JVM is to do.
 *
 * @param tables the Parquet directory behind each view
 * @param runs how often a repeatable block runs; its best time counts
 * @param timeoutSeconds how long one run of a block may take
 */
public record Workload(
    Map<String, String> tables, List<Block> blocks, int runs, int timeoutSeconds) {

  public Workload withBlocks(List<Block> others) {
    return new Workload(tables, others, runs, timeoutSeconds);
  }
}
