package dev.colonnade.engine;

/** Encodes and decodes the segments of cached tables. docs/cache.md has their format. */
public final class Caches {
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

  /** Returns a native BatchSource of the source's columns, which have these types. */
  public static native long openScan(long task, int[] types, SegmentSource source);

  /** Memory that belongs to no task and is charged by its caller. */
  public static native long allocate(int size);

  public static native void free(long address, int size);
}
