package dev.colonnade.batch;

import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Copies anyone's column vectors into native batches, by column, and fills each batch from as many
 * of theirs as it takes. Native batches are passed on.
 */
public final class BatchImporter extends BatchIterator {
  private final NativeTask task;
  private final BatchSchema schema;
  private final Iterator<ColumnarBatch> input;
  private final int maxRows;
  private final boolean merges;
  private final List<ColumnCollector> columns = new ArrayList<>();

  /** Each adds a row's value to a column with bytes, and so may fill the batch. */
  private final List<ObjIntConsumer<ColumnarBatch>> byteCopiers = new ArrayList<>();

  private @Nullable ColumnarBatch source;
  private int nextRow;
  private int rowCount;
  private int byteCount;
  private @Nullable Exception failure;

  public BatchImporter(NativeTask task, BatchSchema schema, Iterator<ColumnarBatch> input) {
    this(task, schema, input, true);
  }

  /** For a slow producer, whose next batch a LIMIT above may not need to wait for. */
  public static BatchImporter batchByBatch(
      NativeTask task, BatchSchema schema, Iterator<ColumnarBatch> input) {
    return new BatchImporter(task, schema, input, false);
  }

  private BatchImporter(
      NativeTask task, BatchSchema schema, Iterator<ColumnarBatch> input, boolean merges) {
    this.merges = merges;
    this.task = task;
    this.schema = schema;
    this.input = input;
    maxRows =
        Math.max(
            1, Math.min(Batches.MAX_ROWS, Batches.TARGET_BYTES / Long.BYTES / (schema.size() + 1)));
    for (int column = 0; column < schema.size(); column++) {
      ColumnCollector values = new ColumnCollector(schema.type(column));
      columns.add(values);
      if (values.hasBytes()) {
        byteCopiers.add(byteCopier(column, schema.type(column), values));
      }
    }
  }

  private ObjIntConsumer<ColumnarBatch> byteCopier(
      int column, DataType type, ColumnCollector values) {
    ObjIntConsumer<ColumnarBatch> copier;
    if (type instanceof StringType) {
      copier =
          (batch, row) -> {
            ColumnVector strings = batch.column(column);
            values.addString(strings.isNullAt(row) ? null : strings.getUTF8String(row));
          };
    } else {
      List<Expression> field = List.of(new BoundReference(column, type, true));
      UnsafeProjection toUnsafe =
          UnsafeProjection.create(CollectionConverters.asScala(field).toSeq());
      copier = (batch, row) -> values.add(toUnsafe.apply(batch.getRow(row)));
    }
    return (batch, row) -> {
      int before = values.byteCount();
      copier.accept(batch, row);
      byteCount = Math.addExact(byteCount, values.byteCount() - before);
    };
  }

  @Override
  protected @Nullable NativeBatch fetch() {
    while (!isFull() && (merges || rowCount == 0)) {
      ColumnarBatch batch = unreadSource();
      if (batch instanceof NativeBatch ours && rowCount == 0) {
        source = null;
        return ours;
      } else if (batch == null || batch instanceof NativeBatch) {
        break;
      }
      copyRows(batch);
    }
    if (rowCount == 0 && failure != null) {
      Platform.throwException(failure);
    }
    return rowCount == 0 ? null : finish();
  }

  private boolean isFull() {
    return rowCount == maxRows || byteCount >= Batches.TARGET_BYTES;
  }

  /** Null at the end, or at an error, which waits: a LIMIT above may never ask for more rows. */
  private @Nullable ColumnarBatch unreadSource() {
    try {
      while (source == null && failure == null && input.hasNext()) {
        ColumnarBatch batch = input.next();
        source = batch.numRows() > 0 ? batch : null;
        nextRow = 0;
      }
    } catch (Exception e) {
      failure = e;
    }
    return source;
  }

  private void copyRows(ColumnarBatch batch) {
    int start = nextRow;
    int end = Math.min(batch.numRows(), start + maxRows - rowCount);
    for (; nextRow < end && byteCount < Batches.TARGET_BYTES; nextRow++) {
      for (ObjIntConsumer<ColumnarBatch> copier : byteCopiers) {
        copier.accept(batch, nextRow);
      }
    }
    for (int column = 0; column < columns.size(); column++) {
      if (!columns.get(column).hasBytes()) {
        columns.get(column).addNumbers(batch.column(column), start, nextRow);
      }
    }
    rowCount += nextRow - start;
    source = nextRow < batch.numRows() ? batch : null;
  }

  private NativeBatch finish() {
    NativeHandle batch = ColumnCollector.finish(task, rowCount, columns);
    rowCount = 0;
    byteCount = 0;
    return new NativeBatch(schema, batch);
  }
}
