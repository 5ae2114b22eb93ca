package dev.colonnade.exchange;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Blocks;
import dev.colonnade.batch.NativeSourceIterator;
import dev.colonnade.engine.JoinTables;
import dev.colonnade.memory.NativeTask;
import dev.colonnade.memory.SharedJoinTable;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** The rows of a broadcast, as encoded blocks. Tasks carry it, and it holds no plan node. */
public final class BroadcastBlocks implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Broadcast<byte[][]> broadcast;
  private final BatchSchema schema;
  private final long rowCount;
  private final long flatBytes;

  BroadcastBlocks(
      Broadcast<byte[][]> broadcast, BatchSchema schema, long rowCount, long flatBytes) {
    this.broadcast = broadcast;
    this.schema = schema;
    this.rowCount = rowCount;
    this.flatBytes = flatBytes;
  }

  /** A pipeline's input of batches. It fetches the blocks only if it is read. */
  public LongSupplier openBatches() {
    return new LongSupplier() {
      private @Nullable NativeSourceIterator batches;

      @Override
      public long getAsLong() {
        if (batches == null) {
          batches = decode(NativeTask.current());
        }
        return batches.hasNext() ? batches.next().handle().call(LongUnaryOperator.identity()) : 0;
      }
    };
  }

  /** A pipeline's input of the hash table. Joins that give the same {@code variant} share one. */
  public JoinTables.Source openTable(String variant) {
    return SharedJoinTable.of(NativeTask.current(), broadcast.id(), variant, flatBytes);
  }

  NativeSourceIterator decode(NativeTask task) {
    return Blocks.decode(task, schema, Arrays.asList(broadcast.value()).iterator());
  }

  Broadcast<byte[][]> broadcast() {
    return broadcast;
  }

  BatchSchema schema() {
    return schema;
  }

  public long rowCount() {
    return rowCount;
  }
}
