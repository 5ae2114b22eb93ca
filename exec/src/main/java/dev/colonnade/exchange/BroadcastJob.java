package dev.colonnade.exchange;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Blocks;
import dev.colonnade.batch.Conversions;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.engine.Codec;
import dev.colonnade.engine.JoinTables;
import dev.colonnade.engine.MemoryListener;
import dev.colonnade.memory.NativeTask;
import dev.colonnade.plan.Partitions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastMode;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.map.BytesToBytesMap;
import scala.Option;
import scala.Tuple3;
import scala.collection.Iterator;
import scala.math.BigInt;
import scala.reflect.ClassTag;

/** The driver's work for one broadcast, within Spark's limits on a broadcast's rows and bytes. */
final class BroadcastJob {
  private static final long MAX_ROWS = 512_000_000;
  private static final long MAX_ROWS_OF_ANY_KEY = (long) (BytesToBytesMap.MAX_CAPACITY / 1.5);

  /** About what a row's header and its place in the index add in Spark's own table. */
  private static final int BYTES_PER_ROW = 24;

  private final SparkContext spark;
  private final BroadcastMode mode;
  private final long maxBytes;
  private final SQLMetric dataSize;
  private final SQLMetric rowCount;
  private final SQLMetric collectTime;
  private final SQLMetric broadcastTime;

  BroadcastJob(SparkContext spark, BroadcastMode mode, long maxBytes) {
    this.spark = spark;
    this.mode = mode;
    this.maxBytes = maxBytes;
    dataSize = SQLMetrics.createSizeMetric(spark, "data size", -1);
    rowCount = SQLMetrics.createMetric(spark, "number of output rows");
    collectTime = SQLMetrics.createTimingMetric(spark, "time to collect", -1);
    broadcastTime = SQLMetrics.createTimingMetric(spark, "time to broadcast", -1);
  }

  Map<String, SQLMetric> metrics() {
    return Map.of(
        "dataSize",
        dataSize,
        "numOutputRows",
        rowCount,
        "collectTime",
        collectTime,
        "broadcastTime",
        broadcastTime);
  }

  Statistics statistics() {
    return new Statistics(
        BigInt.apply(dataSize.value()),
        Option.apply(BigInt.apply(rowCount.value())),
        AttributeMap$.MODULE$.empty(),
        /* isRuntime= */ false);
  }

  /** Collects the native batches of {@code child}, and broadcasts them. */
  BroadcastBlocks run(SparkPlan child) {
    long start = System.nanoTime();
    List<byte[]> blocks = new ArrayList<>();
    long rows = 0;
    long flatBytes = 0;
    for (Object result :
        (Object[])
            Partitions.map(
                    child.executeColumnar(),
                    Tuple3.class,
                    (index, batches) -> batches.map(BroadcastJob::encode))
                .collect()) {
      Tuple3<?, ?, ?> encoded = (Tuple3<?, ?, ?>) result;
      blocks.add((byte[]) encoded._1());
      rows += (Integer) encoded._2();
      flatBytes += (Long) encoded._3();
    }
    long collected = System.nanoTime();
    collectTime.set(NANOSECONDS.toMillis(collected - start));
    rowCount.set(rows);
    dataSize.set(flatBytes + rows * BYTES_PER_ROW);
    if (rows >= maxRows()) {
      Platform.throwException(
          QueryExecutionErrors.cannotBroadcastTableOverMaxTableRowsError(maxRows(), rows));
    }
    checkBytes(dataSize.value());

    Broadcast<byte[][]> broadcast =
        spark.broadcastInternal(
            blocks.toArray(new byte[0][]),
            /* serializedOnly= */ true,
            Scala.classTag(byte[][].class));
    broadcastTime.set(NANOSECONDS.toMillis(System.nanoTime() - collected));
    SQLMetrics.postDriverMetricUpdates(
        spark,
        spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seq(List.copyOf(metrics().values())));
    return new BroadcastBlocks(broadcast, BatchSchema.of(child.output()), rows, flatBytes);
  }

  /** Broadcasts the same rows as what Spark's own operators expect. */
  Broadcast<Object> broadcastForSpark(BroadcastBlocks blocks) {
    Object relation;
    try (NativeTask task = NativeTask.detached(new Uncharged())) {
      Iterator<InternalRow> rows = Conversions.toRows(blocks.schema(), blocks.decode(task));
      relation = mode.transform(rows.map(InternalRow::copy), Option.apply(blocks.rowCount()));
    }
    if (relation instanceof HashedRelation table) {
      checkBytes(table.estimatedSize());
    }
    return spark.broadcastInternal(relation, /* serializedOnly= */ true, ClassTag.AnyRef());
  }

  /** The blocks, the rows and their flat bytes, in classes that Kryo has registered. */
  private static Tuple3<byte[], Integer, Long> encode(ColumnarBatch batch) {
    NativeBatch rows = (NativeBatch) batch;
    return new Tuple3<>(
        Blocks.encode(rows, Codec.LZ4), rows.numRows(), rows.handle().call(JoinTables::flatBytes));
  }

  private long maxRows() {
    return mode instanceof HashedRelationBroadcastMode hashed
            && !(hashed.key().size() == 1 && hashed.key().head().dataType() instanceof LongType)
        ? MAX_ROWS_OF_ANY_KEY
        : MAX_ROWS;
  }

  private void checkBytes(long bytes) {
    if (bytes >= maxBytes) {
      Platform.throwException(
          QueryExecutionErrors.cannotBroadcastTableOverMaxTableBytesError(maxBytes, bytes));
    }
  }

  /** The driver has no task to charge, and decodes one batch at a time. */
  private static final class Uncharged implements MemoryListener {
    @Override
    public long acquire(long bytes, boolean essential) {
      return bytes;
    }

    @Override
    public void release(long bytes) {}

    @Override
    public void throwOutOfMemory(long bytes, String poolTree) {
      throw new OutOfMemoryError(poolTree);
    }
  }
}
