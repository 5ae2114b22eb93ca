package dev.colonnade.cache;

import com.esotericsoftware.kryo.DefaultSerializer;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.KnownSizeEstimation;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows of a cached partition: the unit that Spark stores, and that statistics skip.
 *
 * <p>Spark closes the segments in its memory store, and no others. Any other is closed when it has
 * been written to a stream or read, and at the latest with the task that made it. Eviction
 * serializes and closes under the memory manager's monitor, so neither waits nor reserves memory.
 */
@DefaultSerializer(SegmentStreams.ForKryo.class)
final class Segment implements CachedBatch, KnownSizeEstimation, AutoCloseable, Serializable {
  private static final long serialVersionUID = 1L;

  /** About what this object and its few companions take on the heap. */
  private static final long OBJECT_BYTES = 256;

  private final transient SegmentLayout layout;
  private final transient Payload payload;
  private final transient AtomicBoolean open = new AtomicBoolean(true);
  private transient volatile @Nullable RDDBlockId block;

  /** Takes over the payload's first reference. */
  Segment(SegmentLayout layout, Payload payload) {
    this.layout = layout;
    this.payload = payload;
  }

  /** Names the block that Spark may be about to store this segment in. */
  Segment destinedFor(RDDBlockId destination) {
    block = destination;
    TaskContext task = TaskContext.get();
    if (task != null && payload.isOffHeap()) {
      TaskCompletionListener closer = ended -> closeUnlessStored();
      task.addTaskCompletionListener(closer);
    }
    return this;
  }

  @Nullable RDDBlockId block() {
    return block;
  }

  boolean belongsTo(RDDBlockId expected) {
    return expected.equals(block);
  }

  SegmentLayout layout() {
    return layout;
  }

  /** Retain it before reading it. */
  Payload payload() {
    return payload;
  }

  @Override
  public int numRows() {
    return layout.rowCount();
  }

  /** Join planning reads this, and must not take a well-compressed table for a small one. */
  @Override
  public long sizeInBytes() {
    return layout.plainBytes();
  }

  @Override
  public long estimatedSize() {
    return OBJECT_BYTES + payload.size();
  }

  /** For each column: a lower bound, an upper bound and the number of nulls. */
  UnsafeRow statistics(int columnCount) {
    byte[] bytes = new byte[payload.size() - layout.statisticsOffset()];
    payload.retain();
    try {
      payload.read(layout.statisticsOffset(), bytes, bytes.length);
    } finally {
      payload.release();
    }
    UnsafeRow row = new UnsafeRow(3 * columnCount);
    row.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    return row;
  }

  boolean isOpen() {
    return open.get();
  }

  void closeUnlessStored() {
    RDDBlockId destination = block;
    if (payload.isOffHeap()
        && isOpen()
        && destination != null
        && !BlockStore.holds(destination, layout.index(), this)) {
      close();
    }
  }

  @Override
  public void close() {
    if (payload.isOffHeap() && open.getAndSet(false)) {
      payload.release();
    }
  }

  private Object writeReplace() {
    return new SegmentStreams.ForJava(this);
  }
}
