package dev.colonnade.engine;

import java.util.function.LongSupplier;

/**
 * Native choosers of each row's partition. {@code types} are those of every column of a batch. A
 * LongSupplier gives batches that it goes on owning, and then 0.
 */
public final class Partitioners {
  private Partitioners() {}

  public static native long hash(int[] types, int[] keyColumns, int partitionCount);

  /** Takes partitions from an int column. */
  public static native long column(int column, int partitionCount);

  public static native long roundRobin(int firstPartition, int partitionCount);

  /**
   * A row's partition is the number of bounds that sort before it.
   *
   * @param keys from {@link #rangeKey}
   * @param bounds sorted, with a column for each key
   */
  public static native long range(long task, int[] types, int[] keys, LongSupplier bounds);

  public static int rangeKey(int column, boolean descending, boolean nullsFirst) {
    return column << 2 | (descending ? 2 : 0) | (nullsFirst ? 1 : 0);
  }

  /** Returns a native BatchSource of the rows, in an order that only their values decide. */
  public static native long orderRepeatably(long task, int[] types, LongSupplier batches);

  public static native void close(long partitioner);
}
