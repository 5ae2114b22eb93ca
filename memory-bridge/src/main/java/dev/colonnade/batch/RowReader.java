package dev.colonnade.batch;

import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeHandle;
import java.util.Collections;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Reads native batches as UnsafeRows. The rows are on the heap, so one that is kept too long holds
 * wrong bytes, as Spark's own would, but never points at freed memory.
 */
public final class RowReader extends AbstractIterator<InternalRow> {
  /** Small enough to be in the L2 cache when the rows are read, and to need no mapping natively. */
  private static final int MAX_CHUNK_BYTES = 60 << 10;

  private final BatchSchema schema;
  private final Iterator<ColumnarBatch> batches;
  private final UnsafeRow row;
  private final int[] offsets = new int[Batches.MAX_ROWS + 1];
  private byte[] bytes = new byte[4 << 10];
  private @Nullable NativeHandle batch;
  private int batchRows;
  private int convertedRows;

  // Of the chunk that was converted last.
  private int chunkRows;
  private int nextRow;

  public RowReader(BatchSchema schema) {
    this(schema, CollectionConverters.asScala(Collections.emptyIterator()));
  }

  /** Goes on to each of {@code batches} by itself. */
  RowReader(BatchSchema schema, Iterator<ColumnarBatch> batches) {
    this.schema = schema;
    this.batches = batches;
    row = new UnsafeRow(schema.size());
  }

  /** The batch must stay open while its rows are read. */
  public void start(NativeBatch source) {
    start(source, 0);
  }

  public void start(NativeBatch source, int firstRow) {
    batch = source.handle();
    batchRows = source.numRows();
    convertedRows = firstRow;
    chunkRows = 0;
    nextRow = 0;
  }

  @Override
  public boolean hasNext() {
    return nextRow < chunkRows || convertedRows < batchRows || startNextBatch();
  }

  private boolean startNextBatch() {
    if (batches.hasNext()) {
      start((NativeBatch) batches.next());
    }
    return convertedRows < batchRows;
  }

  /** Always the same object, valid until the next call. */
  @Override
  public UnsafeRow next() {
    if (nextRow == chunkRows) {
      convertChunk();
    }
    int index = nextRow++;
    row.pointTo(
        bytes,
        (long) Platform.BYTE_ARRAY_OFFSET + offsets[index],
        offsets[index + 1] - offsets[index]);
    return row;
  }

  private void convertChunk() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (convertedRows > 0 && bytes.length < MAX_CHUNK_BYTES) {
      bytes = new byte[MAX_CHUNK_BYTES];
    }
    NativeHandle source = Objects.requireNonNull(batch);
    int converted = convert(source);
    if (converted < 0) {
      bytes = new byte[-converted];
      converted = convert(source);
    }
    convertedRows += converted;
    chunkRows = converted;
    nextRow = 0;
  }

  private int convert(NativeHandle source) {
    return (int)
        source
            .task()
            .call(
                task ->
                    source.call(
                        self ->
                            Batches.toRows(
                                task, schema.codes(), self, convertedRows, bytes, offsets)));
  }
}
