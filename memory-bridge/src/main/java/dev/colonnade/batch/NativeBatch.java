package dev.colonnade.batch;

import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.util.Iterator;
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
