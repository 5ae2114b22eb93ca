package dev.colonnade.cache;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.NativeSourceIterator;
import dev.colonnade.engine.Caches;
import dev.colonnade.engine.SegmentSource;
import dev.colonnade.memory.NativeTask;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** The two ways in which the engine reads segments: into batches, or from inside a pipeline. */
public final class CacheScans {
  private CacheScans() {}

  /**
   * One source in each partition, for a pipeline that reads the scan's output by itself and so can
   * filter while it decodes. The scan must {@linkplain
   * ColumnarCacheSerializer#producesNativeBatches be native}.
   */
  public static RDD<SegmentSource> sources(InMemoryTableScanExec scan) {
    InMemoryRelation table = scan.relation();
    RDD<CachedBatch> segments = scan.baseCacheRDD();
    if (scan.conf().inMemoryPartitionPruning()) {
      segments =
          segments.mapPartitionsWithIndexInternal(
              table.cacheBuilder().serializer().buildFilter(scan.predicates(), table.output()),
              false,
              false,
              EncodingRdd.CACHED_BATCH);
    }
    SQLMetric rows = scan.longMetric("numOutputRows");
    int width = table.output().size();
    int[] columns = positions(table.output(), scan.output());
    return PartitionFunction.map(
        segments,
        SegmentSource.class,
        partition -> Iterator.single(new SegmentCursor(width, columns, counted(partition, rows))));
  }

  /**
   * Gives the partitions that are cached at the time, and whose bounds rule out the scan's
   * predicates.
   */
  public static Supplier<Set<Integer>> ruledOutPartitions(InMemoryTableScanExec scan) {
    InMemoryRelation table = scan.relation();
    if (!scan.conf().inMemoryPartitionPruning()
        || !(scan.baseCacheRDD() instanceof StoredRdd stored)
        || !CachedPlans.isRepeatable(table.cacheBuilder().logicalPlan())) {
      return Set::of;
    }
    List<Expression> covered =
        CollectionConverters.asJava(scan.predicates()).stream()
            .filter(
                predicate ->
                    IntStream.of(positions(table.output(), predicate.references().toSeq()))
                        .allMatch(stored.bounds()::covers))
            .toList();
    if (covered.isEmpty()) {
      return Set::of;
    }
    SegmentPruner pruner =
        (SegmentPruner)
            table
                .cacheBuilder()
                .serializer()
                .buildFilter(CollectionConverters.asScala(covered).toSeq(), table.output());
    // A read fills the cache, so a partition that isn't there gets its task.
    return () -> BlockStore.storedAmong(stored.id(), pruner.ruledOut(stored.bounds()));
  }

  static RDD<ColumnarBatch> batches(
      RDD<CachedBatch> segments, Seq<Attribute> table, Seq<Attribute> selected) {
    int width = table.size();
    int[] columns = positions(table, selected);
    BatchSchema schema = BatchSchema.of(selected);
    return PartitionFunction.map(
        segments,
        ColumnarBatch.class,
        partition -> {
          SegmentSource source = new SegmentCursor(width, columns, partition);
          return new NativeSourceIterator(
              NativeTask.current(), schema, task -> Caches.openScan(task, schema.codes(), source));
        });
  }

  private static Iterator<CachedBatch> counted(Iterator<CachedBatch> segments, SQLMetric rows) {
    return segments.map(
        segment -> {
          rows.add(segment.numRows());
          return segment;
        });
  }

  private static int[] positions(Seq<Attribute> table, Seq<Attribute> selected) {
    List<ExprId> ids = CollectionConverters.asJava(table).stream().map(Attribute::exprId).toList();
    return CollectionConverters.asJava(selected).stream()
        .mapToInt(column -> ids.indexOf(column.exprId()))
        .toArray();
  }
}
