package dev.colonnade.bench.launch;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The cores, memory and settings that an engine is given.
 *
 * @param offHeap zero leaves Spark's off-heap settings alone
 * @param conf the user's settings, which win over all others
 */
public record Cluster(
    String master, Size heap, Size offHeap, Map<String, String> conf, List<String> javaOptions) {

  private static final Pattern LOCAL_CLUSTER =
      Pattern.compile("local-cluster\\[\\s*\\d+\\s*,\\s*\\d+\\s*,\\s*(\\d+)\\s*]");

  Map<String, String> sparkConf(Map<String, String> engineConf) {
    Map<String, String> all = new LinkedHashMap<>(engineConf);
    all.put("spark.executor.memory", executorHeap().toString());
    if (offHeap.mebibytes() > 0) {
      all.put("spark.memory.offHeap.enabled", "true");
      all.put("spark.memory.offHeap.size", offHeap.toString());
    }
    // A dropped event would be a task missing from the totals.
    all.put("spark.scheduler.listenerbus.eventqueue.capacity", "200000");
    all.putAll(conf);
    return all;
  }

  /** A local cluster refuses executors that are larger than its workers. */
  private Size executorHeap() {
    Matcher cluster = LOCAL_CLUSTER.matcher(master);
    return cluster.matches()
        ? new Size(Math.min(heap.mebibytes(), Long.parseLong(cluster.group(1))))
        : heap;
  }

  @Override
  public String toString() {
    String offHeapText = offHeap.mebibytes() == 0 ? "unset" : offHeap.toString();
    return "%s, heap %s, off-heap %s".formatted(master, heap, offHeapText);
  }
}
