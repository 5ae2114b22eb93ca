package dev.colonnade.memory;

import dev.colonnade.engine.MemoryListener;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.AllocationListener;

/** Charges what an Arrow allocator hands out to the same ledger as the engine's own memory. */
final class ArrowLedger implements AllocationListener {
  private final MemoryListener memory;
  private final LongConsumer spillOperators;

  ArrowLedger(MemoryListener memory, LongConsumer spillOperators) {
    this.spillOperators = spillOperators;
    this.memory = memory;
  }

  @Override
  public void onPreAllocation(long size) {
    long granted = memory.acquire(size, false);
    if (granted < size) {
      spillOperators.accept(size - granted);
      granted += memory.acquire(size - granted, true);
    }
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
