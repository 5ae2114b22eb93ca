package dev.colonnade.shuffle;

import dev.colonnade.engine.NativeLibrary;
import dev.colonnade.memory.OffHeapSizing;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.package$;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spark's own shuffle manager, with another writer and reader for a {@link ColumnarShuffle}. Files,
 * their indices and their clean-up are Spark's, so whatever serves or moves Spark's blocks does
 * ours too. Every other shuffle runs as it would without it.
 */
public final class ColumnarShuffleManager extends SortShuffleManager {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnarShuffleManager.class);
  private static final String SUPPORTED_SPARK = "4.1.";
  private static final String PLUGIN = "dev.colonnade.ColonnadePlugin";
  private static final String EXTENSIONS_SETTING = "spark.sql.extensions";
  private static final String EXTENSIONS = "dev.colonnade.ColonnadeExtensions";

  /** On a driver with no plugin, it also installs the planner rule and sizes the memory pool. */
  public ColumnarShuffleManager(SparkConf conf, boolean isDriver) {
    super(conf);
    if (isDriver
        && conf.getBoolean("spark.colonnade.enabled", true)
        && !conf.get("spark.plugins", "").contains(PLUGIN)) {
      installAlone(conf);
    }
  }

  private static void installAlone(SparkConf conf) {
    String version = package$.MODULE$.SPARK_VERSION();
    Optional<String> obstacle =
        version.startsWith(SUPPORTED_SPARK)
            ? NativeLibrary.failure()
            : Optional.of("it isn't built for Spark " + version);
    if (obstacle.isPresent()) {
      LOG.warn("Colonnade's shuffle is off, and Spark's own runs: {}", obstacle.get());
      return;
    }
    String others = conf.get(EXTENSIONS_SETTING, "");
    if (Arrays.stream(others.split(",")).map(String::strip).noneMatch(EXTENSIONS::equals)) {
      conf.set(EXTENSIONS_SETTING, others.isBlank() ? EXTENSIONS : others + "," + EXTENSIONS);
    }
    String master = conf.get("spark.master", "");
    // It is too late to change the size of a container.
    if (!master.equals("yarn") && !master.startsWith("k8s:")) {
      LOG.info("Colonnade's shuffle is on. {}", OffHeapSizing.apply(conf));
    }
  }

  @Override
  public <K, V, C> ShuffleHandle registerShuffle(
      int shuffleId, ShuffleDependency<K, V, C> dependency) {
    return dependency instanceof ColumnarShuffle
        ? new BaseShuffleHandle<>(shuffleId, dependency)
        : super.registerShuffle(shuffleId, dependency);
  }

  @Override
  @SuppressWarnings("unchecked") // K and V are those of the handle's dependency.
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext context, ShuffleWriteMetricsReporter metrics) {
    // Spark records the map here, to delete its files later. Its writer holds nothing until used.
    ShuffleWriter<K, V> rowWriter = super.getWriter(handle, mapId, context, metrics);
    return columnar(handle)
        .map(
            shuffle ->
                (ShuffleWriter<K, V>)
                    new ColumnarShuffleWriter(
                        shuffle, SparkShuffleInternals.components(this), mapId, metrics))
        .orElse(rowWriter);
  }

  @Override
  @SuppressWarnings("unchecked") // K and C are those of the handle's dependency.
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMapIndex,
      int endMapIndex,
      int startPartition,
      int endPartition,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    Optional<ColumnarShuffle> shuffle = columnar(handle);
    if (shuffle.isEmpty()) {
      return super.getReader(
          handle, startMapIndex, endMapIndex, startPartition, endPartition, context, metrics);
    }
    SegmentRange range =
        new SegmentRange(
            handle.shuffleId(), startMapIndex, endMapIndex, startPartition, endPartition);
    return (ShuffleReader<K, C>)
        new ColumnarShuffleReader(shuffle.get().schema(), range, context, metrics);
  }

  private static Optional<ColumnarShuffle> columnar(ShuffleHandle handle) {
    return handle instanceof BaseShuffleHandle<?, ?, ?> base
            && base.dependency() instanceof ColumnarShuffle shuffle
        ? Optional.of(shuffle)
        : Optional.empty();
  }
}
