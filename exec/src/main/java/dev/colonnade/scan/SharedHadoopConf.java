package dev.colonnade.scan;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Broadcasts each distinct Hadoop configuration once. It has about a thousand entries, which take
 * longer to write and read than a small scan takes to run. Any thread of the driver may call.
 */
final class SharedHadoopConf {
  /** Sessions and read options make configurations differ. The oldest is forgotten. */
  private static final int MAX_CONFIGURATIONS = 16;

  private static final Map<
          SparkContext, Map<Map<String, String>, Broadcast<SerializableConfiguration>>>
      BROADCASTS = new WeakHashMap<>();

  private SharedHadoopConf() {}

  /** The caller must not change {@code conf} afterwards. */
  static Broadcast<SerializableConfiguration> broadcast(SparkContext context, Configuration conf) {
    Map<String, String> entries = new HashMap<>();
    conf.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    synchronized (BROADCASTS) {
      var known = BROADCASTS.computeIfAbsent(context, unused -> new LinkedHashMap<>());
      var broadcast =
          known.computeIfAbsent(
              entries, unused -> SerializableConfiguration.broadcast(context, conf));
      if (known.size() > MAX_CONFIGURATIONS) {
        known.remove(known.keySet().iterator().next());
      }
      return broadcast;
    }
  }
}
