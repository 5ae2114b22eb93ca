package dev.colonnade.cache;

import dev.colonnade.engine.CorruptDataException;
import dev.colonnade.engine.EngineException;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The RDD that Spark persists for a table. It asks for a level at which Spark keeps our segments as
 * they are, checks that a partition comes back whole, and frees the segments that Spark didn't
 * keep.
 */
final class StoredRdd extends RDD<CachedBatch> {
  private static final long serialVersionUID = 1L;

  private final EncodingRdd input;

  /** Spark's, which counts rows and bytes. */
  private final Function1<Iterator<CachedBatch>, Iterator<CachedBatch>> observer;

  private final PartitionBounds bounds;

  /** Each task has its own copy of an RDD, so this tells a task whether it read or computed. */
  private transient int computations;

  StoredRdd(EncodingRdd input, Function1<Iterator<CachedBatch>, Iterator<CachedBatch>> observer) {
    super(input, EncodingRdd.CACHED_BATCH);
    this.input = input;
    this.observer = observer;
    bounds = new PartitionBounds(input.schema().types());
    // A task that fails may have stored its partition.
    bounds.register(input.context(), Option.empty(), true);
  }

  PartitionBounds bounds() {
    return bounds;
  }

  private static boolean isOffHeap(StorageLevel level) {
    return level.useMemory() && level.useOffHeap();
  }

  /** Spark's own OFF_HEAP is serialized, so every read would copy every column to the heap. */
  @Override
  public RDD<CachedBatch> persist(StorageLevel level) {
    return super.persist(isOffHeap(level) ? inPlaceOffHeap(level) : level);
  }

  private static StorageLevel inPlaceOffHeap(StorageLevel level) {
    return StorageLevel.apply(level.useDisk(), true, true, true, level.replication());
  }

  @Override
  public Partition[] getPartitions() {
    return input.partitions();
  }

  @Override
  public Iterator<CachedBatch> compute(Partition partition, TaskContext context) {
    Supplier<Iterator<CachedBatch>> segments = () -> encode(partition, context, getStorageLevel());
    // Once a table is unpersisted, plans that still read it pass getOrCompute by.
    return getStorageLevel().isValid()
        ? segments.get()
        : new CheckedSegments(blockOf(partition), context, segments::get);
  }

  @Override
  public Iterator<CachedBatch> getOrCompute(Partition partition, TaskContext context) {
    RDDBlockId block = blockOf(partition);
    StorageLevel asked = getStorageLevel();
    if (asked.useMemory() && !asked.useOffHeap() && BlockStore.heapsRoomIsMostlyOffHeap()) {
      StorageLevel moved = inPlaceOffHeap(asked);
      return new CheckedSegments(
          block,
          context,
          () ->
              BlockStore.getOrCompute(
                  block, moved, context, () -> encode(partition, context, moved)));
    }
    return new CheckedSegments(block, context, () -> super.getOrCompute(partition, context));
  }

  private Iterator<CachedBatch> encode(
      Partition partition, TaskContext context, StorageLevel level) {
    computations++;
    return observer
        .apply(input.encode(partition, context, isOffHeap(level)))
        .map(
            segment -> {
              bounds.add(((Segment) segment).destinedFor(blockOf(partition)));
              return segment;
            });
  }

  private RDDBlockId blockOf(Partition partition) {
    return new RDDBlockId(id(), partition.index());
  }

  /** Spark takes the end of a truncated file for the end of the partition. */
  private final class CheckedSegments extends AbstractIterator<CachedBatch> {
    private final RDDBlockId block;
    private final TaskContext context;
    private final int computationsBefore = computations;

    /** A damaged stream may yield objects of any class. */
    private final Iterator<?> values;

    private @Nullable Segment current;
    private int count;
    private boolean unread;

    CheckedSegments(RDDBlockId block, TaskContext context, Supplier<Iterator<?>> source) {
      this.block = block;
      this.context = context;
      try {
        values = source.get();
      } catch (Exception e) {
        throw failure(e);
      }
    }

    @Override
    public boolean hasNext() {
      try {
        while (!unread) {
          if (current != null) {
            current.closeUnlessStored();
          }
          if (!values.hasNext()) {
            check(current != null && current.layout().last(), "its end is missing");
            return false;
          }
          advance();
        }
        return true;
      } catch (Exception e) {
        throw failure(e);
      }
    }

    @Override
    public CachedBatch next() {
      if (!hasNext() || current == null) {
        throw new NoSuchElementException();
      }
      unread = false;
      return current;
    }

    private void advance() {
      if (!(values.next() instanceof Segment segment)) {
        throw new CorruptDataException("it holds something that isn't a segment");
      }
      current = segment;
      check(segment.belongsTo(block), "it holds a segment of another block");
      check(segment.layout().index() == count++, "a segment is missing");
      check(segment.isOpen(), "its memory has been freed");
      unread = segment.numRows() > 0;
    }

    private static void check(boolean condition, String problem) {
      if (!condition) {
        throw new CorruptDataException(problem);
      }
    }

    /** Such as a library that can't load here, which is no reason to drop anyone's copy. */
    private static boolean isEnginesFault(Exception failure) {
      return ExceptionUtils.getThrowableList(failure).stream()
          .anyMatch(EngineException.class::isInstance);
    }

    private RuntimeException failure(Exception cause) {
      if (computations != computationsBefore || context.isInterrupted() || isEnginesFault(cause)) {
        Platform.throwException(cause);
      }
      BlockStore.dropEverywhere(block);
      CorruptDataException damage =
          new CorruptDataException(
              "Block %s of a cached table could not be read (%s). It has been dropped, and the next attempt will compute it again."
                  .formatted(block, cause));
      damage.initCause(cause);
      return damage;
    }
  }
}
