package dev.colonnade.engine;

/** Native batches and their sources. {@code types} are {@link ColumnType#code()}s. */
public final class Batches {
  public static final int MAX_ROWS = 4096;
  public static final int TARGET_BYTES = 1 << 20;

  private Batches() {}

  /** Returns a new batch from a native BatchSource, or 0 at its end. */
  public static native long next(long source);

  public static native void closeSource(long source);

  public static native int rowCount(long batch);

  public static native void close(long batch);

  /** Makes a batch of UnsafeRows, of which row i spans from offsets[i] to offsets[i + 1]. */
  public static native long fromRows(
      long task, int[] types, byte[] bytes, int[] offsets, int rowCount);

  /**
   * Writes as many UnsafeRows as fit, from {@code firstRow} on, and returns their number. If not
   * even one fits, returns minus its size.
   */
  public static native int toRows(
      long task, int[] types, long batch, int firstRow, byte[] bytes, int[] offsets);

  /** Makes a batch for {@link #addColumn}. */
  public static native long withoutColumns(int rowCount);

  /**
   * Adds a column that has a slot for each row, as in an UnsafeRow: a number, or an offset into
   * {@code bytes} and a size.
   */
  public static native void addColumn(
      long task, long batch, int type, long[] slots, long[] nullBits, byte[] bytes, int byteCount);

  /**
   * Gives the addresses of each column's buffers, with 0 for one that is absent, and the bytes that
   * a value takes. Returns the number of rows.
   */
  public static native int locate(
      long batch, long[] values, long[] validity, long[] dictionaries, int[] widths);

  /** Returns a new batch with some of the rows. */
  public static native long slice(long task, long batch, int firstRow, int rowCount);
}
