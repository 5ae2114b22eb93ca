package dev.colonnade.cache;

import dev.colonnade.setup.Setup;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.InputMetrics;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.BlockResult;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import scala.Function0;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.util.Either;

/** The cache's use of Spark's private block manager. */
final class BlockStore {
  private BlockStore() {}

  /** Whether this very object is among the values that Spark has in memory for the block. */
  @SuppressWarnings("ReferenceEquality")
  static boolean holds(RDDBlockId block, int index, Object value) {
    SparkEnv env = SparkEnv.get();
    if (env == null) {
      return false;
    }
    Option<Iterator<Object>> values;
    try {
      values = env.blockManager().memoryStore().getValues(block);
    } catch (Exception serialized) {
      // Another task has stored the block as bytes. Asking first would race with it.
      return false;
    }
    if (values.isEmpty()) {
      return false;
    }
    Iterator<Object> rest = values.get().drop(index);
    return rest.hasNext() && rest.next() == value;
  }

  /**
   * Whether the plugin has moved part of the heap's pool off the heap, and that part has more room
   * left. Heap levels then use it too, or a table that stock Spark holds might not fit.
   */
  static boolean heapsRoomIsMostlyOffHeap() {
    SparkEnv env = SparkEnv.get();
    MemoryManager pools = env.memoryManager();
    return env.conf().contains(Setup.HEAP_IS_SPLIT)
        && pools.maxOffHeapStorageMemory() - pools.offHeapStorageMemoryUsed()
            > pools.maxOnHeapStorageMemory() - pools.onHeapStorageMemoryUsed();
  }

  /** What an RDD does for a block, at another level than the RDD's own. */
  static Iterator<?> getOrCompute(
      RDDBlockId block,
      StorageLevel level,
      TaskContext task,
      Function0<Iterator<CachedBatch>> compute) {
    AtomicBoolean computed = new AtomicBoolean();
    Either<BlockResult, Iterator<CachedBatch>> result =
        SparkEnv.get()
            .blockManager()
            .getOrElseUpdateRDDBlock(
                task.taskAttemptId(),
                block,
                level,
                EncodingRdd.CACHED_BATCH,
                () -> {
                  computed.set(true);
                  return compute.apply();
                });
    if (result.isRight()) {
      return result.toOption().get();
    }
    BlockResult stored = result.swap().toOption().get();
    if (computed.get()) {
      return stored.data();
    }
    InputMetrics input = task.taskMetrics().inputMetrics();
    input.incBytesRead(stored.bytes());
    return stored
        .data()
        .map(
            segment -> {
              input.incRecordsRead(1);
              return segment;
            });
  }

  /** Those of an RDD's partitions that some executor has. */
  static Set<Integer> storedAmong(int rdd, List<Integer> partitions) {
    if (partitions.isEmpty()) {
      return Set.of();
    }
    BlockId[] blocks =
        partitions.stream()
            .map(partition -> new RDDBlockId(rdd, partition))
            .toArray(BlockId[]::new);
    IndexedSeq<Seq<BlockManagerId>> places =
        SparkEnv.get().blockManager().master().getLocations(blocks);
    return IntStream.range(0, blocks.length)
        .filter(i -> places.apply(i).nonEmpty())
        .mapToObj(partitions::get)
        .collect(Collectors.toSet());
  }

  /** Returns at once. Each copy goes when its readers, the caller among them, have let go of it. */
  static void dropEverywhere(RDDBlockId block) {
    SparkEnv.get().blockManager().master().removeBlock(block);
  }
}
