package dev.colonnade.memory;

import dev.colonnade.engine.MemoryListener;
import org.apache.arrow.memory.AllocationListener;

/** Charges what an Arrow allocator hands out to the same ledger as the engine's own memory. */
final class ArrowLedger implements AllocationListener {
  private final MemoryListener memory;

  ArrowLedger(MemoryListener memory) {
    this.memory = memory;
  }

  @Override
  public void onPreAllocation(long size) {
    long granted = memory.acquire(size, true);
    if (granted < size) {
      memory.release(granted);
      memory.throwOutOfMemory(size, "The bytes were for Arrow vectors.");
    }
  }

  @Override
  public void onRelease(long size) {
    memory.release(size);
  }
}
