package dev.colonnade.batch;

import dev.colonnade.memory.NativeTask;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Turns streams of rows into streams of native batches, and back. */
public final class Conversions {
  private Conversions() {}

  /** The batches must be {@link NativeBatch}es. */
  public static Iterator<InternalRow> toRows(BatchSchema schema, Iterator<ColumnarBatch> batches) {
    return new RowReader(schema, batches);
  }

  public static BatchIterator toBatches(
      NativeTask task, BatchSchema schema, Iterator<InternalRow> rows) {
    return new RowBatcher(task, schema, rows);
  }

  private static final class RowBatcher extends BatchIterator {
    private final NativeTask task;
    private final BatchSchema schema;
    private final Iterator<InternalRow> rows;
    private final RowCollector collector;
    private @Nullable UnsafeProjection toUnsafe;
    private @Nullable Exception failure;

    RowBatcher(NativeTask task, BatchSchema schema, Iterator<InternalRow> rows) {
      this.task = task;
      this.schema = schema;
      this.rows = rows;
      collector = new RowCollector(schema);
    }

    @Override
    protected @Nullable NativeBatch fetch() {
      if (failure != null) {
        Platform.throwException(failure);
      }
      try {
        while (!collector.isFull() && rows.hasNext()) {
          collector.add(asUnsafe(rows.next()));
        }
      } catch (Exception e) {
        if (collector.rowCount() == 0) {
          throw e;
        }
        // The rows before a bad one go first: a LIMIT above may never ask for more.
        failure = e;
      }
      return collector.rowCount() == 0 ? null : collector.finish(task);
    }

    private UnsafeRow asUnsafe(InternalRow row) {
      if (row instanceof UnsafeRow unsafe) {
        return unsafe;
      }
      if (toUnsafe == null) {
        toUnsafe = UnsafeProjection.create(schema.types());
      }
      return toUnsafe.apply(row);
    }
  }
}
