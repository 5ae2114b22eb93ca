package dev.colonnade.memory;

import dev.colonnade.engine.JoinTables;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.util.KnownSizeEstimation;

/**
 * A native hash table, as the one value of a block. It is freed once Spark has dropped the block
 * and no task probes it. Spark closes it under the memory manager's monitor, so nothing here waits.
 */
final class StoredJoinTable implements KnownSizeEstimation, AutoCloseable {
  private static final AtomicLong PROBED_BYTES = new AtomicLong();

  private final NativeTask owner;
  private final long pointer;
  private final long bytes;
  private int probers;
  private boolean dropped;

  private StoredJoinTable(NativeTask owner, long pointer, long bytes) {
    this.owner = owner;
    this.pointer = pointer;
    this.bytes = bytes;
  }

  /** Throws {@link StorageMemory.Refused} if it doesn't fit. */
  static StoredJoinTable build(StorageMemory memory, long builder) {
    NativeTask owner = NativeTask.detached(memory);
    try {
      NativeHandle table = owner.open(task -> JoinTables.build(task, builder), JoinTables::close);
      return new StoredJoinTable(owner, table.call(self -> self), memory.handOver());
    } catch (RuntimeException | Error e) {
      owner.close();
      throw e;
    }
  }

  /** What the executor's tables take that are in use, and so can't be evicted. */
  static long probedBytes() {
    return PROBED_BYTES.get();
  }

  /** Returns the table, which is valid until {@link #endProbing}, or 0 if it has been dropped. */
  synchronized long beginProbing() {
    if (dropped) {
      return 0;
    }
    if (probers++ == 0) {
      PROBED_BYTES.addAndGet(bytes);
    }
    return pointer;
  }

  synchronized void endProbing() {
    if (--probers == 0) {
      PROBED_BYTES.addAndGet(-bytes);
      freeIfUnused();
    }
  }

  @Override
  public long estimatedSize() {
    return bytes;
  }

  @Override
  public synchronized void close() {
    dropped = true;
    freeIfUnused();
  }

  private void freeIfUnused() {
    if (dropped && probers == 0) {
      owner.close();
    }
  }
}
