package dev.colonnade.memory;

import dev.colonnade.engine.JoinTables;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockResult;
import org.apache.spark.storage.BroadcastBlockId;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/**
 * One pipeline's use of a broadcast's hash table. The table exists once in an executor, as a block
 * of that broadcast, so Spark may evict it while no task probes it and removes it with the rest.
 */
public final class SharedJoinTable implements JoinTables.Source, AutoCloseable {
  private static final String NAME_PREFIX = "colonnade";
  private static final long WAIT_MILLIS = 20;

  /** Each latch opens when the task that builds that table has stored it or given up. */
  private static final Map<BlockId, CountDownLatch> BUILDING = new ConcurrentHashMap<>();

  /** The room that each recently refused table had, so that not every task tries again. */
  private static final Map<BlockId, Long> REFUSED = new ConcurrentHashMap<>();

  private static final int MAX_REFUSALS_KEPT = 256;

  private final BlockManager blocks = SparkEnv.get().blockManager();
  private final BlockId id;
  private final long minBytes;
  private @Nullable StoredJoinTable table;

  /** Spark doesn't evict a locked block, so the table stays charged while it is probed. */
  private boolean holdsReadLock;

  private SharedJoinTable(BlockId id, long minBytes) {
    this.id = id;
    this.minBytes = minBytes;
  }

  /**
   * The task closes it after any pipeline that it opens later.
   *
   * @param variant letters, digits and underscores that tell apart the tables of one broadcast
   * @param minBytes what the table is sure to take
   */
  public static SharedJoinTable of(
      NativeTask task, long broadcastId, String variant, long minBytes) {
    return task.own(
        new SharedJoinTable(new BroadcastBlockId(broadcastId, NAME_PREFIX + variant), minBytes));
  }

  /** Removes this JVM's tables of a broadcast, each as soon as no task probes it. */
  public static void drop(BlockManager blocks, long broadcastId) {
    Iterator<BlockId> ids = blocks.blockInfoManager().entries().map(entry -> entry._1());
    while (ids.hasNext()) {
      if (ids.next() instanceof BroadcastBlockId block
          && block.broadcastId() == broadcastId
          && block.field().startsWith(NAME_PREFIX)) {
        blocks.removeBlock(block, /* tellMaster= */ false);
      }
    }
  }

  @Override
  public long acquire(long builder) throws InterruptedException {
    CountDownLatch turn = new CountDownLatch(1);
    for (CountDownLatch other; (other = BUILDING.putIfAbsent(id, turn)) != null; ) {
      if (!other.await(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
        return BUSY;
      }
    }
    try {
      long stored = beginProbing();
      return stored == 0 && store(builder) ? beginProbing() : stored;
    } finally {
      BUILDING.remove(id);
      turn.countDown();
    }
  }

  private long beginProbing() {
    Option<BlockResult> block = blocks.getLocalValues(id);
    if (block.isEmpty()) {
      return 0;
    }
    holdsReadLock = true;
    StoredJoinTable stored = (StoredJoinTable) block.get().data().next();
    long pointer = stored.beginProbing();
    table = pointer == 0 ? null : stored;
    return pointer;
  }

  private boolean store(long builder) {
    MemoryManager manager = SparkEnv.get().memoryManager();
    // A table can't spill, so those in use leave half of the memory to the tasks that probe them.
    long maxBytes = StorageMemory.availableBytes(manager) / 2 - StoredJoinTable.probedBytes();
    if (minBytes > maxBytes || maxBytes < 2 * REFUSED.getOrDefault(id, 0L)) {
      return false;
    }
    StoredJoinTable built;
    try {
      built = StoredJoinTable.build(new StorageMemory(manager, id, maxBytes), builder);
    } catch (StorageMemory.Refused e) {
      return refuse(maxBytes);
    }
    boolean offHeap = manager.tungstenMemoryMode() == MemoryMode.OFF_HEAP;
    StorageLevel level =
        StorageLevel.apply(
            /* useDisk= */ false, /* useMemory= */ true, offHeap, /* deserialized= */ true, 1);
    boolean stored = false;
    try {
      stored = blocks.putSingle(id, built, level, /* tellMaster= */ false, ClassTag.AnyRef());
    } finally {
      if (!stored) {
        built.close();
      }
    }
    return stored || refuse(maxBytes);
  }

  private boolean refuse(long roomBytes) {
    if (REFUSED.size() >= MAX_REFUSALS_KEPT) {
      REFUSED.clear();
    }
    REFUSED.put(id, roomBytes);
    return false;
  }

  @Override
  public void close() {
    if (table != null) {
      table.endProbing();
      table = null;
    }
    if (holdsReadLock) {
      holdsReadLock = false;
      blocks.releaseLock(id, Option.empty());
    }
  }
}
