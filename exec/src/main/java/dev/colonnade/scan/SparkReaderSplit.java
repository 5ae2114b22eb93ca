package dev.colonnade.scan;

import static java.util.Objects.requireNonNull;

import dev.colonnade.batch.NativeBatch;
import dev.colonnade.batch.RowCollector;
import dev.colonnade.engine.ScanUnit;
import dev.colonnade.memory.NativeTask;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Turns what Spark's reader makes of one split into native batches. All the work is in hasNext,
 * because that is where Spark's scan expects errors.
 */
final class SparkReaderSplit extends AbstractIterator<ScanStep> implements Closeable {
  private final NativeTask task = NativeTask.current();
  private final Iterator<?> rowsOrBatches;
  private final InternalRow metadata;
  private final UnsafeProjection projection;
  private final RowCollector collector;
  private final JoinedRow joined = new JoinedRow();
  private java.util.Iterator<InternalRow> rows = Collections.emptyIterator();
  private @Nullable NativeBatch batch;
  private boolean unread;

  /** Held back until the rows before it have been handed on, as they would be by Spark. */
  private @Nullable Throwable failure;

  SparkReaderSplit(Iterator<?> rowsOrBatches, PartitionedFile split, ScanColumns columns) {
    this.rowsOrBatches = rowsOrBatches;
    metadata = columns.metadata(split);
    projection = UnsafeProjection.create(columns.schema().types());
    collector = new RowCollector(columns.schema());
  }

  @Override
  public boolean hasNext() {
    if (unread) {
      return true;
    }
    closeBatch();
    if (failure == null) {
      try {
        collect();
      } catch (Exception | InternalError e) {
        failure = e;
      }
    }
    if (collector.rowCount() > 0) {
      batch = collector.finish(task);
      unread = true;
    } else if (failure != null) {
      Platform.throwException(failure);
    }
    return unread;
  }

  @Override
  public ScanStep next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    unread = false;
    NativeBatch full = requireNonNull(batch);
    return new ScanStep(
        ScanUnit.decoded(full.handle().call(pointer -> pointer)), full.numRows(), null);
  }

  @Override
  public void close() throws IOException {
    closeBatch();
    if (rowsOrBatches instanceof Closeable reader) {
      reader.close();
    }
  }

  private void collect() {
    while (!collector.isFull()) {
      if (rows.hasNext()) {
        collector.add(projection.apply(joined.apply(rows.next(), metadata)));
      } else if (rowsOrBatches.hasNext()) {
        Object next = rowsOrBatches.next();
        rows =
            next instanceof ColumnarBatch columnar
                ? columnar.rowIterator()
                : List.of((InternalRow) next).iterator();
      } else {
        return;
      }
    }
  }

  private void closeBatch() {
    if (batch != null) {
      batch.close();
      batch = null;
    }
  }
}
