package dev.colonnade.cache;

import java.io.Serializable;
import org.apache.spark.rdd.RDD;
import scala.Function1;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/** A lambda that Spark can send to its executors. */
interface PartitionFunction<T, U> extends Function1<Iterator<T>, Iterator<U>>, Serializable {
  static <T, U> RDD<U> map(RDD<T> input, Class<U> type, PartitionFunction<T, U> function) {
    return input.mapPartitionsInternal(function, false, ClassTag.apply(type));
  }
}
