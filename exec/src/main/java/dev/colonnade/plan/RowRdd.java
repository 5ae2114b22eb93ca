package dev.colonnade.plan;

import dev.colonnade.Scala;
import dev.colonnade.batch.ArrowColumns;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/** The rows of native batches. */
final class RowRdd extends RDD<InternalRow> {
  private static final long serialVersionUID = 1L;

  private final BatchSchema schema;
  private final transient Supplier<Set<Integer>> emptyPartitions;

  RowRdd(RDD<ColumnarBatch> batches, BatchSchema schema, Supplier<Set<Integer>> emptyPartitions) {
    super(batches, Scala.classTag(InternalRow.class));
    this.schema = schema;
    this.emptyPartitions = emptyPartitions;
  }

  @Override
  public Partition[] getPartitions() {
    return batches().partitions();
  }

  @Override
  public Iterator<InternalRow> compute(Partition partition, TaskContext context) {
    return Conversions.toRows(schema, batches().iterator(partition, context));
  }

  /**
   * {@code collect} asks a plan for rows and maps them to pairs of a count and bytes, and {@code
   * toPandas} maps them to bytes, so this is the only way in.
   */
  @Override
  @SuppressWarnings("unchecked") // The class tag shows what U is.
  public <U> RDD<U> mapPartitionsInternal(
      Function1<Iterator<InternalRow>, Iterator<U>> function,
      boolean preservesPartitioning,
      ClassTag<U> type) {
    Function1<?, ?> fromRows = function;
    if (type.runtimeClass() == Tuple2.class && !preservesPartitioning) {
      return (RDD<U>)
          new CollectedRdd(
              this,
              (Function1<Iterator<InternalRow>, Iterator<Tuple2<?, ?>>>) fromRows,
              (ClassTag<Tuple2<?, ?>>) type,
              emptyPartitions);
    }
    if (type.runtimeClass() != byte[].class
        || !Arrays.stream(schema.types()).allMatch(ArrowColumns::canCopy)) {
      return super.mapPartitionsInternal(function, preservesPartitioning, type);
    }
    return (RDD<U>)
        ArrowResults.insteadOf(
            (Function1<Iterator<InternalRow>, Iterator<byte[]>>) fromRows, schema, batches());
  }

  /** Not a field, so that a checkpoint can let go of it. */
  private RDD<ColumnarBatch> batches() {
    return firstParent(Scala.classTag(ColumnarBatch.class));
  }
}
