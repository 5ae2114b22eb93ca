package dev.colonnade.scan;

import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;

/**
 * Decides whether a row group's pages fit a task. The engine holds a whole page of each column and
 * can't spill it, whereas Spark's reader holds pages on the heap.
 */
final class PageMemory {
  /** By default, parquet-java first looks at a page's size after this many rows. */
  private static final long ROWS_BEFORE_SIZE_CHECK = 100;

  /** A page is held both compressed and not, and the operators above need room too. */
  private static final long PAGES_SHARE_DIVISOR = 4;

  /** A few usual pages. A pool too small for them is too small for Spark's own operators. */
  private static final long MIN_LIMIT_BYTES = 4 << 20;

  private PageMemory() {}

  /** The size of the chunk's average page. */
  static long estimate(ColumnChunkMetaData chunk) {
    EncodingStats stats = chunk.getEncodingStats();
    long pages =
        stats == null
            ? chunk.getValueCount() / ROWS_BEFORE_SIZE_CHECK
            : stats.getDataEncodings().stream().mapToLong(stats::getNumDataPagesEncodedAs).sum();
    return Math.min(chunk.getTotalUncompressedSize() / Math.max(pages, 1), Integer.MAX_VALUE);
  }

  /** What the pages of all columns may add up to. */
  static long limit() {
    SparkConf conf = SparkEnv.get().conf();
    MemoryManager memory = SparkEnv.get().memoryManager();
    long pool =
        memory.tungstenMemoryMode() == MemoryMode.OFF_HEAP
            ? conf.getSizeAsBytes("spark.memory.offHeap.size")
            : memory.maxOnHeapStorageMemory() + memory.onHeapExecutionMemoryUsed();
    int cores = conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
    return Math.max(pool / cores / PAGES_SHARE_DIVISOR, MIN_LIMIT_BYTES);
  }
}
