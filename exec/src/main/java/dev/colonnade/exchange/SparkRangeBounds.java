package dev.colonnade.exchange;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import dev.colonnade.plan.Partitions;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.RangePartitioner;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Tuple2;

/** The ranges that Spark's own RangePartitioner finds by sampling. */
public final class SparkRangeBounds implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RangePartitioner<InternalRow, Boolean> partitioner;

  /**
   * Runs the sampling job.
   *
   * @param keys native batches, with a column for each item of {@code ordering}
   */
  SparkRangeBounds(
      RDD<ColumnarBatch> keys, List<SortOrder> ordering, int partitionCount, SQLConf conf) {
    BatchSchema schema = BatchSchema.of(Scala.seq(ordering));
    RDD<Sample> samples =
        Partitions.map(
            keys,
            Sample.class,
            (index, batches) ->
                Conversions.toRows(schema, batches).map(row -> new Sample(row.copy())));
    List<SortOrder> bound =
        IntStream.range(0, ordering.size())
            .mapToObj(field -> bind(ordering.get(field), field))
            .toList();
    partitioner =
        new RangePartitioner<>(
            partitionCount,
            samples,
            true,
            conf.rangeExchangeSampleSizePerPartition(),
            new LazilyGeneratedOrdering(Scala.seq(bound)),
            Scala.classTag(InternalRow.class));
  }

  /** Public only for the generated code of {@link #partitionOf(List)}. */
  public int partitionOfRow(InternalRow keys) {
    return partitioner.getPartition(keys);
  }

  /** It may be fewer than were asked for. */
  int partitionCount() {
    return partitioner.numPartitions();
  }

  /** An expression of each row's partition, which the JVM evaluates. */
  Expression partitionOf(List<Expression> keys) {
    return new Invoke(
        new Literal(this, new ObjectType(SparkRangeBounds.class)),
        "partitionOfRow",
        DataTypes.IntegerType,
        Scala.seq(List.of(CreateStruct.create(Scala.seq(keys)))),
        Scala.seq(List.of()),
        /* propagateNull= */ false,
        /* returnNullable= */ false,
        /* isDeterministic= */ true);
  }

  /** Sorted, and one fewer than the partitions. */
  List<InternalRow> bounds() {
    try {
      Field bounds = RangePartitioner.class.getDeclaredField("rangeBounds");
      bounds.setAccessible(true);
      return List.of((InternalRow[]) bounds.get(partitioner));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Colonnade doesn't support this version of Spark", e);
    }
  }

  private static SortOrder bind(SortOrder key, int field) {
    return new SortOrder(
        new BoundReference(field, key.dataType(), key.nullable()),
        key.direction(),
        key.nullOrdering(),
        Scala.seq(List.of()));
  }

  /** The partitioner samples pairs, and ignores their values. */
  private static final class Sample extends Tuple2<InternalRow, Boolean> {
    private static final long serialVersionUID = 1L;

    Sample(InternalRow key) {
      super(key, false);
    }
  }
}
