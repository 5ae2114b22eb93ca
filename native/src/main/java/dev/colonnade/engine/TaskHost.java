package dev.colonnade.engine;

import java.io.IOException;

/**
 * What the engine needs from the task that runs it. What a method throws, the engine's caller gets.
 */
public interface TaskHost {
  MemoryListener memory();

  Compressor compressor();

  SpillFile createSpillFile() throws IOException;

  void recordSpill(long memoryBytes, long diskBytes);

  /** Throws if the task should stop. Called about once for each batch. */
  void checkCancelled();
}
