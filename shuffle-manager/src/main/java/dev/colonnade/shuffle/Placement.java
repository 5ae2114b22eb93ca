package dev.colonnade.shuffle;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.batch.NativeSourceIterator;
import dev.colonnade.engine.Partitioners;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.io.Serializable;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.random.XORShiftRandom;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/** Which partition each row goes to. Columns are positions in the map side's batches. */
public sealed interface Placement extends Serializable {
  int partitionCount();

  /** A native partitioner for one map task, whose batches have {@code schema}. */
  NativeHandle open(NativeTask task, BatchSchema schema);

  /** Whether the same rows in another order would go elsewhere. */
  default boolean dependsOnOrder() {
    return false;
  }

  /** A map task's batches, as the partitioner should see them. */
  default Iterator<ColumnarBatch> prepare(BatchSchema schema, Iterator<ColumnarBatch> batches) {
    return batches;
  }

  static Placement single() {
    return new RoundRobin(1, false);
  }

  /** Spark's hash partitioning. The engine must understand the keys' types. */
  record Hash(List<Integer> keyColumns, int partitionCount) implements Placement {
    @Override
    public NativeHandle open(NativeTask task, BatchSchema schema) {
      int[] keys = keyColumns.stream().mapToInt(Integer::intValue).toArray();
      return task.open(
          self -> Partitioners.hash(schema.codes(), keys, partitionCount), Partitioners::close);
    }
  }

  /** An int column holds each row's partition. */
  record Given(int column, int partitionCount) implements Placement {
    @Override
    public NativeHandle open(NativeTask task, BatchSchema schema) {
      return task.open(self -> Partitioners.column(column, partitionCount), Partitioners::close);
    }
  }

  /**
   * Deals the rows in turn, starting where Spark would.
   *
   * @param sortsFirst whether to put the rows in an order that only their values decide
   */
  record RoundRobin(int partitionCount, boolean sortsFirst) implements Placement {
    @Override
    public NativeHandle open(NativeTask task, BatchSchema schema) {
      int first = new XORShiftRandom(TaskContext.getPartitionId()).nextInt(partitionCount) + 1;
      return task.open(self -> Partitioners.roundRobin(first, partitionCount), Partitioners::close);
    }

    @Override
    public boolean dependsOnOrder() {
      return partitionCount > 1 && !sortsFirst;
    }

    @Override
    public Iterator<ColumnarBatch> prepare(BatchSchema schema, Iterator<ColumnarBatch> batches) {
      if (partitionCount == 1 || !sortsFirst) {
        return batches;
      }
      return new NativeSourceIterator(
          NativeTask.current(),
          schema,
          task -> Partitioners.orderRepeatably(task, schema.codes(), handlesOf(batches)));
    }
  }

  /**
   * A row's partition is the number of bounds that sort before it.
   *
   * @param bounds sorted rows, with a field for each key
   */
  record Range(List<Key> keys, List<InternalRow> bounds) implements Placement {
    /** The engine must understand the column's type. */
    public record Key(int column, boolean descending, boolean nullsFirst) implements Serializable {}

    @Override
    public int partitionCount() {
      return bounds.size() + 1;
    }

    @Override
    public NativeHandle open(NativeTask task, BatchSchema schema) {
      int[] codes =
          keys.stream()
              .mapToInt(key -> Partitioners.rangeKey(key.column, key.descending, key.nullsFirst))
              .toArray();
      BatchSchema types =
          new BatchSchema(keys.stream().map(key -> schema.type(key.column)).toList());
      LongSupplier batches =
          handlesOf(
              Conversions.toBatches(task, types, CollectionConverters.asScala(bounds.iterator())));
      return task.open(
          self -> Partitioners.range(self, schema.codes(), codes, batches), Partitioners::close);
    }
  }

  private static LongSupplier handlesOf(Iterator<ColumnarBatch> batches) {
    return () ->
        batches.hasNext() ? ((NativeBatch) batches.next()).handle().call(batch -> batch) : 0;
  }
}
