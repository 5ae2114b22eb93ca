package dev.colonnade.substrait;

import dev.colonnade.Scala;
import dev.colonnade.cache.CacheScans;
import dev.colonnade.cache.ColumnarCacheSerializer;
import io.substrait.proto.Rel;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;

/** Lets a pipeline read a cached table by itself, so that its filters run during the decoding. */
public final class CacheReads {
  /** The kind of input that such a read names. */
  public static final String KIND = "cache";

  private CacheReads() {}

  /** The read, if {@code input} is Spark's scan of a table that our serializer stores. */
  static Optional<Relation> translate(SparkPlan input, NodeContext context) {
    SparkPlan leaf = input instanceof TableCacheQueryStageExec stage ? stage.plan() : input;
    if (!(leaf instanceof InMemoryTableScanExec scan)
        || !ColumnarCacheSerializer.producesNativeBatches(scan)) {
      return Optional.empty();
    }
    List<Attribute> columns = Scala.list(scan.output());
    Rel read =
        Rel.newBuilder().setRead(context.read(KIND, CacheScans.sources(scan), columns)).build();
    return Optional.of(new Relation(read, columns));
  }
}
