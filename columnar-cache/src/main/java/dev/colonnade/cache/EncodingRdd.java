package dev.colonnade.cache;

import dev.colonnade.batch.BatchSchema;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/**
 * Encodes native batches as segments. Spark doesn't persist this RDD, but one that it derives with
 * {@code mapPartitionsInternal}, so that is where a {@link StoredRdd} comes in.
 */
final class EncodingRdd extends RDD<CachedBatch> {
  private static final long serialVersionUID = 1L;

  static final ClassTag<CachedBatch> CACHED_BATCH = ClassTag.apply(CachedBatch.class);

  private final RDD<ColumnarBatch> input;
  private final BatchSchema schema;

  EncodingRdd(RDD<ColumnarBatch> input, BatchSchema schema) {
    super(input, CACHED_BATCH);
    this.input = input;
    this.schema = schema;
  }

  @Override
  public Partition[] getPartitions() {
    return input.partitions();
  }

  @Override
  public Iterator<CachedBatch> compute(Partition partition, TaskContext context) {
    return encode(partition, context, false);
  }

  BatchSchema schema() {
    return schema;
  }

  Iterator<CachedBatch> encode(Partition partition, TaskContext context, boolean offHeap) {
    return new SegmentWriter(schema, offHeap, input.iterator(partition, context));
  }

  @Override
  @SuppressWarnings("unchecked") // The class tag shows that U is CachedBatch.
  public <U> RDD<U> mapPartitionsInternal(
      Function1<Iterator<CachedBatch>, Iterator<U>> function,
      boolean preservesPartitioning,
      ClassTag<U> type) {
    if (!type.equals(CACHED_BATCH)) {
      return super.mapPartitionsInternal(function, preservesPartitioning, type);
    }
    Function1<?, ?> observer = function;
    return (RDD<U>)
        new StoredRdd(this, (Function1<Iterator<CachedBatch>, Iterator<CachedBatch>>) observer);
  }
}
