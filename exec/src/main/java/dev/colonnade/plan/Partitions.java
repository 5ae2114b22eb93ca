package dev.colonnade.plan;

import dev.colonnade.Scala;
import java.io.Serializable;
import org.apache.spark.rdd.RDD;
import scala.Function2;
import scala.collection.Iterator;

/** Maps an RDD's partitions without Spark's closure cleaner, which is slow and has no work here. */
public final class Partitions {
  /** It travels to the tasks, so it must capture no plan node. */
  public interface Mapper<T, U> extends Serializable {
    Iterator<U> map(int partitionIndex, Iterator<T> input);
  }

  private Partitions() {}

  public static <T, U> RDD<U> map(RDD<T> input, Class<U> outputClass, Mapper<T, U> mapper) {
    Function2<Object, Iterator<T>, Iterator<U>> function =
        (Function2<Object, Iterator<T>, Iterator<U>> & Serializable)
            (index, values) -> mapper.map((Integer) index, values);
    return input.mapPartitionsWithIndexInternal(
        function, false, false, Scala.classTag(outputClass));
  }
}
