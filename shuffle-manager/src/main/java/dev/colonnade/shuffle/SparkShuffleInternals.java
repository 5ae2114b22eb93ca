package dev.colonnade.shuffle;

import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.internal.config.package$;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.api.ShuffleExecutorComponents;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;
import org.apache.spark.util.SystemClock;
import scala.Tuple2;
import scala.collection.Iterator;

/** The parts of Spark's shuffle that are private to it, and most likely to change. */
final class SparkShuffleInternals {
  private static final package$ SETTINGS = package$.MODULE$;

  private SparkShuffleInternals() {}

  /** The manager's own, since a storage plugin expects to be started once in an executor. */
  static ShuffleExecutorComponents components(SortShuffleManager manager) {
    try {
      Method getter = SortShuffleManager.class.getDeclaredMethod("shuffleExecutorComponents");
      getter.setAccessible(true);
      return (ShuffleExecutorComponents) getter.invoke(manager);
    } catch (InvocationTargetException e) {
      throw new IllegalStateException("The shuffle storage plugin did not start", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Colonnade doesn't support this version of Spark", e);
    }
  }

  /**
   * Fetches segments as Spark's reader does. An IOException from a stream that {@code wrapper}
   * returns is diagnosed and becomes a fetch failure.
   */
  static Iterator<Tuple2<BlockId, InputStream>> fetch(
      SegmentRange range,
      UnaryOperator<InputStream> wrapper,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    SparkEnv env = SparkEnv.get();
    SparkConf conf = env.conf();
    boolean joinsAdjacentSegments =
        SortShuffleManager.canUseBatchFetch(range.startPartition(), range.endPartition(), context)
            && !flag(conf, SETTINGS.SHUFFLE_USE_OLD_FETCH_PROTOCOL())
            && !env.serializerManager().encryptionEnabled();
    return new ShuffleBlockFetcherIterator(
            context,
            env.blockManager().blockStoreClient(),
            env.blockManager(),
            env.mapOutputTracker(),
            env.mapOutputTracker()
                .getMapSizesByExecutorId(
                    range.shuffleId(),
                    range.startMapIndex(),
                    range.endMapIndex(),
                    range.startPartition(),
                    range.endPartition()),
            (id, stream) -> wrapper.apply(stream),
            number(conf, SETTINGS.REDUCER_MAX_SIZE_IN_FLIGHT()).longValue() << 20,
            number(conf, SETTINGS.REDUCER_MAX_REQS_IN_FLIGHT()).intValue(),
            number(conf, SETTINGS.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS()).intValue(),
            number(conf, SETTINGS.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM()).longValue(),
            number(conf, SETTINGS.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM()).intValue(),
            /* detectCorrupt= */ true,
            /* detectCorruptUseExtraMemory= */ false,
            flag(conf, SETTINGS.SHUFFLE_CHECKSUM_ENABLED()),
            conf.get(SETTINGS.SHUFFLE_CHECKSUM_ALGORITHM()),
            metrics,
            joinsAdjacentSegments,
            new SystemClock())
        .toCompletionIterator();
  }

  private static boolean flag(SparkConf conf, ConfigEntry<Object> setting) {
    return (Boolean) conf.get(setting);
  }

  private static Number number(SparkConf conf, ConfigEntry<Object> setting) {
    return (Number) conf.get(setting);
  }
}
