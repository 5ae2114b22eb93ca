package dev.colonnade.plan;

import dev.colonnade.Scala;
import java.io.Serializable;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function2;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/** Maps an RDD's partitions without Spark's closure cleaner, which is slow and has no work here. */
public final class Partitions {
  /** It travels to the tasks, so it must capture no plan node. */
  public interface Mapper<T, U> extends Serializable {
    Iterator<U> map(int partitionIndex, Iterator<T> input);
  }

  /** The same for a pair of partitions. */
  public interface Zipper extends Serializable {
    Iterator<ColumnarBatch> zip(Iterator<ColumnarBatch> left, Iterator<ColumnarBatch> right);
  }

  private Partitions() {}

  public static RDD<ColumnarBatch> zip(
      RDD<ColumnarBatch> left, RDD<ColumnarBatch> right, Zipper zipper) {
    ClassTag<ColumnarBatch> type = Scala.classTag(ColumnarBatch.class);
    return left.zipPartitions(
        right,
        (Function2<Iterator<ColumnarBatch>, Iterator<ColumnarBatch>, Iterator<ColumnarBatch>>
                & Serializable)
            zipper::zip,
        type,
        type);
  }

  public static <T, U> RDD<U> map(RDD<T> input, Class<U> outputClass, Mapper<T, U> mapper) {
    Function2<Object, Iterator<T>, Iterator<U>> function =
        (Function2<Object, Iterator<T>, Iterator<U>> & Serializable)
            (index, values) -> mapper.map((Integer) index, values);
    return input.mapPartitionsWithIndexInternal(
        function, false, false, Scala.classTag(outputClass));
  }
}
