package dev.colonnade.engine;

/** Encodes and decodes the segments of cached tables. docs/cache.md has their format. */
public final class Caches {
  /** The size of every array but the last of a segment on the heap. */
  public static final int PAGE_BYTES = 128 << 10;

  private Caches() {}

  public static native long openWriter(long task, int[] types);

  public static native void closeWriter(long writer);

  /** Adds a batch to the open segment, and returns whether that has reached either limit. */
  public static native boolean append(long writer, long batch, int maxRows, int maxBytes);

  /**
   * Ends the open segment, which may be empty. Returns its address, which is valid until the
   * writer's next call, and then its size, rows, chunks, directory offset, statistics offset and
   * plain size.
   */
  public static native long[] finishSegment(long writer);

  /**
   * @param types those of the whole table
   * @param columns the ones to decode
   */
  public static native long openReader(long task, int[] types, int[] columns);

  public static native void closeReader(long reader);

  /** Returns one chunk of a segment in native memory, as a new batch that doesn't depend on it. */
  public static native long decodeInPlace(
      long reader, long address, int size, int directoryOffset, int chunk);

  /** The same for a segment on the heap, of which only the wanted columns are copied. */
  public static native long decodePages(
      long reader, byte[][] pages, int size, int directoryOffset, int chunk);

  /** Memory that belongs to no task and is charged by its caller. */
  public static native long allocate(int size);

  public static native void free(long address, int size);
}
