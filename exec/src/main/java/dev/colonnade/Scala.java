package dev.colonnade;

import java.util.List;
import java.util.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Short names for the conversions that every use of Catalyst from Java needs. Not public API. */
public final class Scala {
  private Scala() {}

  public static <T> List<T> list(scala.collection.Seq<T> values) {
    return CollectionConverters.asJava(values.toVector());
  }

  public static <T> Seq<T> seq(List<? extends T> values) {
    return CollectionConverters.asScala(List.<T>copyOf(values)).toList();
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> values) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(values));
  }

  public static <T> ClassTag<T> classTag(Class<T> type) {
    return ClassTag.apply(type);
  }
}
