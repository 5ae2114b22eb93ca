package dev.colonnade.plan;

import dev.colonnade.Scala;
import dev.colonnade.substrait.PipelineSpec;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ZippedPartitionsBaseRDD;
import org.apache.spark.rdd.ZippedPartitionsPartition;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/** Runs a pipeline over the same partition of each of its inputs. */
final class StageRdd extends ZippedPartitionsBaseRDD<ColumnarBatch> {
  private static final long serialVersionUID = 1L;

  private final PipelineSpec spec;

  StageRdd(SparkContext spark, List<RDD<?>> inputs, PipelineSpec spec) {
    super(spark, Scala.seq(inputs), false, Scala.classTag(ColumnarBatch.class));
    this.spec = spec;
  }

  @Override
  public Iterator<ColumnarBatch> compute(Partition partition, TaskContext context) {
    List<Partition> parts = Scala.list(((ZippedPartitionsPartition) partition).partitions());
    List<Iterator<?>> inputs = new ArrayList<>();
    for (RDD<?> input : Scala.list(rdds())) {
      inputs.add(input.iterator(parts.get(inputs.size()), context));
    }
    return new PipelineIterator(spec, partition.index(), inputs);
  }
}
