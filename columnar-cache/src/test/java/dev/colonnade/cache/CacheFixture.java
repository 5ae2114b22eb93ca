package dev.colonnade.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import scala.jdk.javaapi.CollectionConverters;

/** A Spark, local unless told otherwise, with our serializer and no plugin. */
final class CacheFixture implements AutoCloseable {
  private static final CyclicBarrier BOTH_SLOTS = new CyclicBarrier(2);

  final SparkSession spark;

  CacheFixture(Map<String, Object> settings) {
    spark =
        SparkSession.builder()
            .config("spark.master", "local[2]")
            .config("spark.sql.cache.serializer", ColumnarCacheSerializer.class.getName())
            .config("spark.memory.offHeap.enabled", true)
            .config("spark.memory.offHeap.size", "256m")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.inMemoryTableScanStatistics.enable", true)
            .config("spark.unsafe.exceptionOnMemoryLeak", true)
            .config(settings)
            .getOrCreate();
  }

  /** Two partitions, at about 24 bytes a row that no encoding shrinks. */
  Dataset<Row> noise(long rows) {
    return spark
        .range(0, rows, 1, 2)
        .selectExpr("id", "xxhash64(id) a", "xxhash64(id, 1) b", "xxhash64(id, 2) c");
  }

  /** Caches and builds the table. */
  static RDD<CachedBatch> cache(Dataset<Row> table, StorageLevel level) {
    table.persist(level).count();
    return relation(table).cacheBuilder().cachedColumnBuffers();
  }

  static InMemoryRelation relation(Dataset<Row> cached) {
    return scan(cached.select("*")).relation();
  }

  static InMemoryTableScanExec scan(Dataset<Row> query) {
    return (InMemoryTableScanExec) query.queryExecution().sparkPlan().collectLeaves().head();
  }

  /** A new query each time, since a Dataset remembers whether it was planned with the cache. */
  static List<Row> rows(Dataset<Row> table) {
    return table.select("*").collectAsList();
  }

  /** Stands for all values of a large table. */
  static Row digest(Dataset<Row> table) {
    return table.selectExpr("count(*)", "bit_xor(xxhash64(*))").first();
  }

  static List<RDDBlockId> blocks(RDD<?> rdd) {
    return CollectionConverters.asJava(
            SparkEnv.get()
                .blockManager()
                .getMatchingBlockIds(
                    id -> id instanceof RDDBlockId block && block.rddId() == rdd.id()))
        .stream()
        .map(RDDBlockId.class::cast)
        .distinct()
        .toList();
  }

  static long offHeapStorageBytes() {
    return SparkEnv.get().memoryManager().offHeapStorageMemoryUsed();
  }

  static void await(BooleanSupplier condition) {
    for (int tries = 0; tries < 6000 && !condition.getAsBoolean(); tries++) {
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(condition.getAsBoolean()).isTrue();
  }

  /** A failed job returns before its other tasks have stopped. This needs both of their slots. */
  void awaitIdle() {
    spark.range(0, 2, 1, 2).toJavaRDD().foreach(unused -> BOTH_SLOTS.await(1, TimeUnit.MINUTES));
  }

  /** Drops every table, and checks that nothing of them is left. */
  void clear() {
    spark.catalog().clearCache();
    await(() -> offHeapStorageBytes() == 0);
    assertThat(NativePayload.liveBytes()).isZero();
  }

  @Override
  public void close() {
    spark.stop();
  }
}
