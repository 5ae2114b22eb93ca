package dev.colonnade.plan;

import dev.colonnade.batch.ArrowBatches;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.NoSuchElementException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.arrow.ArrowConverters.ArrowBatchIterator;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** The Arrow messages of {@code toPandas} and {@code toArrow}, filled by column. */
final class ArrowResults extends AbstractIterator<byte[]> {
  private final ArrowBatches batches;
  private final Iterator<ColumnarBatch> input;
  private boolean filled;

  private ArrowResults(ArrowBatchIterator converter, Iterator<ColumnarBatch> input, int maxRows) {
    batches = new ArrowBatches(converter, false, maxRows, Long.MAX_VALUE);
    this.input = input;
  }

  /** What {@code fromRows} gives. If it is anything but Spark's converter, it gets its rows. */
  static RDD<byte[]> insteadOf(
      Function1<Iterator<InternalRow>, Iterator<byte[]>> fromRows,
      BatchSchema schema,
      RDD<ColumnarBatch> input) {
    int maxRows = SQLConf.get().arrowMaxRecordsPerBatch();
    return Partitions.map(
        input,
        byte[].class,
        (index, batches) -> {
          Iterator<byte[]> messages = fromRows.apply(Conversions.toRows(schema, batches));
          // Spark Connect's subclass writes whole streams, under limits of its own.
          return messages.getClass() == ArrowBatchIterator.class
              ? new ArrowResults((ArrowBatchIterator) messages, batches, maxRows)
              : messages;
        });
  }

  @Override
  public boolean hasNext() {
    filled = filled || batches.fill(input);
    return filled;
  }

  @Override
  public byte[] next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    filled = false;
    try {
      ByteArrayOutputStream message = new ByteArrayOutputStream();
      batches.writeBatch(message);
      return message.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
