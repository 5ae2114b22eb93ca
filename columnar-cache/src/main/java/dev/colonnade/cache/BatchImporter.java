package dev.colonnade.cache;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.memory.NativeTask;
import java.util.Collections;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Passes native batches on, and copies anyone else's column vectors into native batches. */
final class BatchImporter extends AbstractIterator<ColumnarBatch> {
  private final BatchSchema schema;
  private final Iterator<ColumnarBatch> input;
  private @Nullable Iterator<ColumnarBatch> copies;
  private @Nullable NativeBatch waiting;

  BatchImporter(BatchSchema schema, Iterator<ColumnarBatch> input) {
    this.schema = schema;
    this.input = input;
  }

  @Override
  public boolean hasNext() {
    while (!hasCopy() && waiting == null && input.hasNext()) {
      ColumnarBatch batch = input.next();
      if (batch instanceof NativeBatch ours) {
        waiting = ours;
      } else {
        copies = Conversions.toBatches(NativeTask.current(), schema, new ForeignRows(batch));
      }
    }
    return hasCopy() || waiting != null;
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (copies != null && copies.hasNext()) {
      return copies.next();
    }
    ColumnarBatch batch = Objects.requireNonNull(waiting);
    waiting = null;
    return batch;
  }

  private boolean hasCopy() {
    return copies != null && copies.hasNext();
  }

  /** The rows of one foreign batch and of those after it, up to the next native one. */
  private final class ForeignRows extends AbstractIterator<InternalRow> {
    private java.util.Iterator<InternalRow> rows;

    ForeignRows(ColumnarBatch first) {
      rows = first.rowIterator();
    }

    @Override
    public boolean hasNext() {
      while (!rows.hasNext() && waiting == null && input.hasNext()) {
        ColumnarBatch batch = input.next();
        waiting = batch instanceof NativeBatch ours ? ours : null;
        rows = waiting == null ? batch.rowIterator() : Collections.emptyIterator();
      }
      return rows.hasNext();
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return rows.next();
    }
  }
}
