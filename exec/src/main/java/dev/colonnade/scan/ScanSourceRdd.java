package dev.colonnade.scan;

import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Wraps each partition's {@link ScanStep}s in one source for the engine. */
final class ScanSourceRdd extends RDD<Object> {
  private static final long serialVersionUID = 1L;

  private final RDD<InternalRow> steps;

  ScanSourceRdd(RDD<InternalRow> steps) {
    super(steps, ClassTag.Object());
    this.steps = steps;
  }

  @Override
  public Iterator<Object> compute(Partition partition, TaskContext context) {
    Object source = new TaskScanSource(steps.iterator(partition, context));
    return CollectionConverters.asScala(List.of(source).iterator());
  }

  @Override
  public Partition[] getPartitions() {
    return steps.partitions();
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    return steps.preferredLocations(partition);
  }
}
