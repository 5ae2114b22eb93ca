package dev.colonnade.batch;

import dev.colonnade.engine.ArrowExport;
import dev.colonnade.engine.Batches;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.spark.sql.execution.arrow.ArrowConverters.ArrowBatchIterator;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Fills Arrow batches with the trailing columns of native ones. They end at the rows where Spark's
 * would, because a UDF sees each as a whole.
 */
public final class ArrowBatches implements AutoCloseable {
  private final ArrowBatchIterator converter;
  private final VectorSchemaRoot root;
  private final VectorUnloader unloader;
  private final boolean asOneStruct;
  private final int maxRows;
  private final long maxBytes;
  private @Nullable NativeBatch batch;
  private int row;

  /**
   * @param converter lends its vectors and its codec
   * @param asOneStruct whether the columns are the fields of its only vector
   * @param maxRows no limit unless positive
   */
  public ArrowBatches(
      ArrowBatchIterator converter, boolean asOneStruct, int maxRows, long maxBytes) {
    this.converter = converter;
    root = converter.root();
    unloader = converter.unloader();
    this.asOneStruct = asOneStruct;
    this.maxRows = maxRows > 0 ? maxRows : Integer.MAX_VALUE;
    this.maxBytes = maxBytes;
  }

  /** Returns false at the end of the input. */
  public boolean fill(Iterator<ColumnarBatch> input) {
    if (unreadBatch(input) == null) {
      return false;
    }
    List<FieldVector> vectors = root.getFieldVectors();
    vectors.forEach(FieldVector::reset);
    int rowCount = 0;
    NativeBatch source;
    while (rowCount < maxRows
        && (rowCount == 0 || bytes(rowCount) < maxBytes)
        && (source = unreadBatch(input)) != null) {
      int count = rowsToCopy(source, Math.min(maxRows - rowCount, source.numRows() - row));
      try (NativeBatch rows = source.slice(row, count)) {
        if (asOneStruct) {
          ArrowColumns.appendAsFields(rows, (StructVector) vectors.get(0), rowCount);
        } else {
          ArrowColumns.append(rows, vectors, rowCount);
        }
      }
      // The row that reaches the limit is the last.
      while (count > 1 && bytes(rowCount + count - 1) >= maxBytes) {
        count--;
      }
      row += count;
      rowCount += count;
    }
    for (FieldVector vector : vectors) {
      ArrowColumns.truncate(vector, rowCount);
    }
    root.setRowCount(rowCount);
    return true;
  }

  public void writeSchema(OutputStream out) throws IOException {
    MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), root.getSchema());
  }

  /** The message of the batch that was filled last, or of an empty one. */
  public void writeBatch(OutputStream out) throws IOException {
    try (ArrowRecordBatch message = unloader.getRecordBatch()) {
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), message);
    }
  }

  @Override
  public void close() {
    converter.close();
  }

  /** Rows may share one large value, and so take far more room as copies. */
  private int rowsToCopy(NativeBatch source, int count) {
    return (int)
        source
            .handle()
            .call(rows -> ArrowExport.rowsWithin(rows, row, count, Batches.TARGET_BYTES));
  }

  private long bytes(int rowCount) {
    return root.getFieldVectors().stream().mapToLong(each -> each.getBufferSizeFor(rowCount)).sum();
  }

  private @Nullable NativeBatch unreadBatch(Iterator<ColumnarBatch> input) {
    if (batch == null || row == batch.numRows()) {
      batch = input.hasNext() ? (NativeBatch) input.next() : null;
      row = 0;
    }
    return batch;
  }
}
