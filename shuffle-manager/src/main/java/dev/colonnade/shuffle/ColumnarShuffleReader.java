package dev.colonnade.shuffle;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.batch.NativeSourceIterator;
import dev.colonnade.engine.BlockFormat;
import dev.colonnade.engine.CorruptDataException;
import dev.colonnade.memory.NativeTask;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.Iterator;

/** Decodes the blocks that one task fetches into full native batches. */
record ColumnarShuffleReader(
    BatchSchema schema, SegmentRange range, TaskContext context, ShuffleReadMetricsReporter metrics)
    implements ShuffleReader<Object, InternalRow> {

  @Override
  public Iterator<Product2<Object, InternalRow>> read() {
    SegmentReader segments = new SegmentReader(range, context, metrics);
    if (segments.isEmpty()) {
      return Iterator.empty();
    }
    return new Decoder(segments).map(batch -> ColumnarShuffle.recordOf(0, batch));
  }

  private final class Decoder extends NativeSourceIterator {
    private final SegmentReader segments;

    Decoder(SegmentReader segments) {
      super(
          NativeTask.current(),
          ColumnarShuffleReader.this.schema,
          task ->
              BlockFormat.openReader(task, ColumnarShuffleReader.this.schema.codes(), segments));
      this.segments = segments;
    }

    @Override
    protected @Nullable NativeBatch fetch() {
      context.killTaskIfInterrupted();
      NativeBatch batch;
      try {
        batch = super.fetch();
      } catch (CorruptDataException damage) {
        throw segments.fail(String.valueOf(damage.getMessage()));
      }
      if (batch == null) {
        context.taskMetrics().mergeShuffleReadMetrics();
      } else {
        metrics.incRecordsRead(batch.numRows());
      }
      return batch;
    }
  }
}
