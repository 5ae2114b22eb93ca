package dev.colonnade.engine;

import org.jspecify.annotations.Nullable;

/** Gives the engine the segments of one cached partition, one at a time. */
public interface SegmentSource {
  /** The size of every page of a segment on the heap but the last. */
  int PAGE_BYTES = 128 << 10;

  /** The number of columns that a segment has. */
  int tableWidth();

  /** The positions of those to read. */
  int[] columns();

  /**
   * Moves on to a segment that stays valid until the next call. Returns its address, size,
   * directory offset and number of chunks, or null at the end.
   */
  long @Nullable [] next();

  /** The bytes of the current segment if it is on the heap, and so has no address. */
  byte @Nullable [][] pages();
}
