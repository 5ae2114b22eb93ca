package dev.colonnade.batch;

import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.util.Iterator;
import java.util.function.LongBinaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * A batch that stays in native memory. Our own operators pass on its handle. Anyone else sees a
 * plain ColumnarBatch, whose columns are copied to Arrow vectors when one is first asked for.
 *
 * <p>As with Spark's own batches, its producer closes it on moving to the next. Native code that
 * keeps it for longer shares its buffers.
 */
public final class NativeBatch extends ColumnarBatch {
  private final BatchSchema schema;
  private final NativeHandle handle;
  private @Nullable ArrowCopy arrowCopy;

  /** Takes over the handle of a native Batch. */
  public NativeBatch(BatchSchema schema, NativeHandle handle) {
    super(new ColumnVector[schema.size()], (int) handle.call(Batches::rowCount));
    this.schema = schema;
    this.handle = handle;
  }

  public BatchSchema schema() {
    return schema;
  }

  public NativeHandle handle() {
    return handle;
  }

  /** A new batch, which the caller closes, with some of the rows. */
  public NativeBatch slice(int firstRow, int rowCount) {
    return derive(schema, (task, rows) -> Batches.slice(task, rows, firstRow, rowCount));
  }

  /** {@code make} takes the engine's task and this batch, and returns a new batch. */
  NativeBatch derive(BatchSchema types, LongBinaryOperator make) {
    return new NativeBatch(
        types,
        handle
            .task()
            .open(task -> handle.call(rows -> make.applyAsLong(task, rows)), Batches::close));
  }

  @Override
  public ColumnVector column(int ordinal) {
    copyToArrow();
    return super.column(ordinal);
  }

  @Override
  public InternalRow getRow(int rowId) {
    copyToArrow();
    return super.getRow(rowId);
  }

  @Override
  public Iterator<InternalRow> rowIterator() {
    copyToArrow();
    return super.rowIterator();
  }

  @Override
  public void closeIfFreeable() {
    close();
  }

  @Override
  public void close() {
    if (arrowCopy != null) {
      handle.task().disown(arrowCopy);
      arrowCopy.close();
    }
    handle.close();
  }

  private void copyToArrow() {
    if (arrowCopy == null) {
      NativeTask task = handle.task();
      arrowCopy = task.own(new ArrowCopy(schema, task.arrowAllocator()));
      arrowCopy.fill(this, columns);
    }
  }
}
