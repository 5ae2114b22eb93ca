package dev.colonnade.memory;

import dev.colonnade.engine.MemoryListener;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.storage.BlockId;

/**
 * Charges a block that is being built to Spark's storage pool. That may evict other blocks but
 * never waits, which matters because the tasks that wait for the block hold execution memory.
 */
final class StorageMemory implements MemoryListener {
  /** Ends the building of a block that doesn't fit. */
  static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final MemoryManager manager;
  private final BlockId block;
  private final long maxBytes;
  private long chargedBytes;

  StorageMemory(MemoryManager manager, BlockId block, long maxBytes) {
    this.manager = manager;
    this.block = block;
    this.maxBytes = maxBytes;
  }

  /** What storage could take now, by evicting all other blocks. */
  static long availableBytes(MemoryManager manager) {
    return manager.tungstenMemoryMode() == MemoryMode.OFF_HEAP
        ? manager.maxOffHeapStorageMemory()
        : manager.maxOnHeapStorageMemory();
  }

  @Override
  public long acquire(long bytes, boolean essential) {
    if (bytes > maxBytes - chargedBytes
        || !manager.acquireStorageMemory(block, bytes, manager.tungstenMemoryMode())) {
      return 0;
    }
    chargedBytes += bytes;
    return bytes;
  }

  @Override
  public void release(long bytes) {
    long released = Math.min(bytes, chargedBytes);
    if (released > 0) {
      chargedBytes -= released;
      manager.releaseStorageMemory(released, manager.tungstenMemoryMode());
    }
  }

  @Override
  public void throwOutOfMemory(long bytes, String poolTree) {
    throw new Refused();
  }

  /** Ends the charge and returns it, because Spark charges a block itself when it stores it. */
  long handOver() {
    long bytes = chargedBytes;
    release(bytes);
    return bytes;
  }
}
