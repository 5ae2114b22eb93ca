package dev.colonnade.cache;

import dev.colonnade.batch.BatchSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.columnar.SimpleMetricsCachedBatch;
import org.apache.spark.sql.columnar.SimpleMetricsCachedBatchSerializer;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;
import scala.Function2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Skips the segments and partitions whose statistics rule out a query's predicates. Spark's own
 * rules decide, and are shown only the columns that the predicates mention.
 */
final class SegmentPruner
    implements Function2<Object, Iterator<CachedBatch>, Iterator<CachedBatch>>, Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * Spark's statistics for a column: its two bounds, nulls, rows, and a size that no rule reads.
   */
  private static final int SPARK_FIELDS = 5;

  private final int columnCount;
  private final int[] columns;
  private final DataType[] types;
  private final Function2<Object, Iterator<CachedBatch>, Iterator<CachedBatch>> sparkFilter;

  SegmentPruner(
      Seq<Expression> predicates, Seq<Attribute> cached, SimpleMetricsCachedBatchSerializer spark) {
    List<Attribute> table = List.copyOf(CollectionConverters.asJava(cached));
    List<Expression> usable =
        CollectionConverters.asJava(predicates).stream().filter(SegmentPruner::isUsable).toList();
    columnCount = table.size();
    columns =
        IntStream.range(0, columnCount)
            .filter(i -> usable.stream().anyMatch(p -> p.references().contains(table.get(i))))
            .toArray();
    List<Attribute> mentioned = IntStream.of(columns).mapToObj(table::get).toList();
    types = mentioned.stream().map(Attribute::dataType).toArray(DataType[]::new);
    sparkFilter =
        spark.buildFilter(
            CollectionConverters.asScala(usable).toSeq(),
            CollectionConverters.asScala(mentioned).toSeq());
  }

  @Override
  public Iterator<CachedBatch> apply(Object partition, Iterator<CachedBatch> segments) {
    if (columns.length == 0) {
      return segments;
    }
    return mayMatch(partition, segments.map(segment -> summarize((Segment) segment)));
  }

  /** The bounds cover every column that the predicates mention. */
  List<Integer> ruledOut(PartitionBounds bounds) {
    Map<Integer, @Nullable Object[]> partitions = new HashMap<>(bounds.value());
    List<Summary<Integer>> summaries = new ArrayList<>();
    partitions.forEach((partition, values) -> summaries.add(summarize(partition, values)));
    CollectionConverters.asJava(mayMatch(0, CollectionConverters.asScala(summaries.iterator())))
        .forEachRemaining(partitions::remove);
    return List.copyOf(partitions.keySet());
  }

  @SuppressWarnings("unchecked") // Spark's filter returns what it was given.
  private <T> Iterator<T> mayMatch(Object partition, Iterator<Summary<T>> summaries) {
    // Generating code would take far longer than testing a few bounds.
    SQLConf interpreted = new SQLConf();
    interpreted.setConfString(SQLConf.CODEGEN_FACTORY_MODE().key(), "NO_CODEGEN");
    return SQLConf.<Iterator<CachedBatch>>withExistingConf(
            interpreted, () -> sparkFilter.apply(partition, summaries.map(CachedBatch.class::cast)))
        .map(summary -> ((Summary<T>) summary).subject());
  }

  private static boolean isUsable(Expression predicate) {
    return predicate instanceof IsNull
        || predicate instanceof IsNotNull
        || CollectionConverters.asJava(predicate.references().toSeq()).stream()
            .allMatch(column -> hasBounds(column.dataType()));
  }

  static boolean hasBounds(DataType type) {
    return type instanceof StringType
        || (BatchSchema.isTransparent(type) && !(type instanceof BinaryType));
  }

  private Summary<Integer> summarize(int partition, @Nullable Object[] bounds) {
    @Nullable Object[] fields = new Object[SPARK_FIELDS * columns.length];
    for (int i = 0; i < columns.length; i++) {
      System.arraycopy(bounds, 2 * columns[i], fields, SPARK_FIELDS * i, 2);
      // One null in two rows rules nothing out.
      fields[SPARK_FIELDS * i + 2] = 1;
      fields[SPARK_FIELDS * i + 3] = 2;
    }
    return new Summary<>(partition, 2, new GenericInternalRow(fields));
  }

  private Summary<CachedBatch> summarize(Segment segment) {
    UnsafeRow stored = segment.statistics(columnCount);
    Object[] fields = new Object[SPARK_FIELDS * columns.length];
    for (int i = 0; i < columns.length; i++) {
      if (hasBounds(types[i])) {
        fields[SPARK_FIELDS * i] = stored.get(3 * columns[i], types[i]);
        fields[SPARK_FIELDS * i + 1] = stored.get(3 * columns[i] + 1, types[i]);
      }
      fields[SPARK_FIELDS * i + 2] = stored.getInt(3 * columns[i] + 2);
      fields[SPARK_FIELDS * i + 3] = segment.numRows();
      fields[SPARK_FIELDS * i + 4] = 0L;
    }
    return new Summary<>(segment, segment.numRows(), new GenericInternalRow(fields));
  }

  private record Summary<T>(T subject, int numRows, InternalRow stats)
      implements SimpleMetricsCachedBatch {}
}
