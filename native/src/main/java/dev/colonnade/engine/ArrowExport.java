package dev.colonnade.engine;

/** Copies a batch's columns to Arrow's buffers. Types are {@link ColumnType#code()}s. */
public final class ArrowExport {
  private ArrowExport() {}

  /** How many of these rows have about {@code maxBytes} in any one column. At least one. */
  public static native int rowsWithin(long batch, int firstRow, int rowCount, long maxBytes);

  /** The total length of a column's strings. */
  public static native long stringBytes(long batch, int column);

  /**
   * Copies a column to the addresses of buffers that are zeroed from {@code firstRow} on. Only
   * strings use {@code offsets}, and a nested column has no {@code values}.
   */
  public static native void copy(
      int type,
      long batch,
      int column,
      long validity,
      long offsets,
      long values,
      int firstRow,
      boolean has64BitOffsets);

  /**
   * Returns a new batch, of any size, with a nested column's fields, elements, or keys and values.
   *
   * @param offsets 0 for a struct, or else the address of the first row's offset, which is set
   */
  public static native long parts(long task, long batch, int column, int[] types, long offsets);
}
