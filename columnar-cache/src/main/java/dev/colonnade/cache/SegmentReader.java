package dev.colonnade.cache;

import dev.colonnade.batch.BatchIterator;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.engine.Batches;
import dev.colonnade.engine.Caches;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.columnar.CachedBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Decodes some columns of segments. It keeps the one that it is reading alive, even if evicted. */
final class SegmentReader extends BatchIterator implements AutoCloseable {
  /**
   * @param columns positions in {@code table}, which give {@code output}
   */
  record Selection(BatchSchema table, List<Integer> columns, BatchSchema output)
      implements Serializable {}

  private final BatchSchema schema;
  private final Iterator<CachedBatch> segments;
  private final NativeTask task = NativeTask.current();
  private final NativeHandle reader;

  /** The task's end may release it from another thread, but never during a native call. */
  private final AtomicReference<@Nullable Segment> retained = new AtomicReference<>();

  private int nextChunk;

  SegmentReader(Selection selection, Iterator<CachedBatch> segments) {
    schema = selection.output();
    this.segments = segments;
    int[] columns = selection.columns().stream().mapToInt(Integer::intValue).toArray();
    reader =
        task.open(
            self -> Caches.openReader(self, selection.table().codes(), columns),
            Caches::closeReader);
    task.own(this);
  }

  @Override
  protected @Nullable NativeBatch fetch() {
    Segment segment = retained.get();
    while (segment == null || nextChunk == segment.layout().chunkCount()) {
      release();
      if (!segments.hasNext()) {
        task.disown(this);
        close();
        return null;
      }
      segment = (Segment) segments.next();
      retain(segment);
    }
    return decode(segment, nextChunk++);
  }

  private NativeBatch decode(Segment segment, int chunk) {
    int directory = segment.layout().directoryOffset();
    return new NativeBatch(
        schema,
        task.open(
            unused -> reader.call(self -> segment.payload().decode(self, directory, chunk)),
            Batches::close));
  }

  private void retain(Segment segment) {
    // Inside a call, so that the task can't end between these steps and leave the reference behind.
    reader.run(
        unused -> {
          segment.payload().retain();
          retained.set(segment);
        });
    nextChunk = 0;
  }

  private void release() {
    Segment segment = retained.getAndSet(null);
    if (segment != null) {
      segment.payload().release();
    }
  }

  @Override
  public void close() {
    reader.close();
    release();
  }
}
