package dev.colonnade.cache;

import dev.colonnade.engine.SegmentSource;
import dev.colonnade.memory.NativeTask;
import org.apache.spark.sql.columnar.CachedBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Feeds a native scan, and keeps the segment that it is reading alive even if Spark drops it. The
 * task closes it, and never does so during a native call.
 */
final class SegmentCursor implements SegmentSource, AutoCloseable {
  private final NativeTask task = NativeTask.current();
  private final int tableWidth;
  private final int[] columns;
  private final Iterator<CachedBatch> segments;
  private @Nullable Payload current;

  SegmentCursor(int tableWidth, int[] columns, Iterator<CachedBatch> segments) {
    this.tableWidth = tableWidth;
    this.columns = columns;
    this.segments = segments;
    task.own(this);
  }

  @Override
  public int tableWidth() {
    return tableWidth;
  }

  @Override
  public int[] columns() {
    return columns;
  }

  @Override
  public long @Nullable [] next() {
    close();
    if (!segments.hasNext()) {
      task.disown(this);
      return null;
    }
    Segment segment = (Segment) segments.next();
    Payload payload = segment.payload();
    payload.retain();
    current = payload;
    return new long[] {
      payload instanceof NativePayload inPlace ? inPlace.address() : 0,
      payload.size(),
      segment.layout().directoryOffset(),
      segment.layout().chunkCount()
    };
  }

  @Override
  public byte @Nullable [][] pages() {
    return current instanceof HeapPayload heap ? heap.pages() : null;
  }

  @Override
  public void close() {
    if (current != null) {
      current.release();
      current = null;
    }
  }
}
