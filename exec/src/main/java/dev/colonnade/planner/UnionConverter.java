package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.SQLPartitioningAwareUnionRDD;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.reflect.ClassTag;

/** Combines its children's partitions as Spark's union of rows does. */
final class UnionConverter implements OperatorConverter<UnionExec>, RelTranslator<UnionExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<UnionExec> operator() {
    return UnionExec.class;
  }

  @Override
  public Conversion convert(UnionExec node, Demand demand, Planner planner) {
    return planner.operatorOverPartitions(node, this, demand);
  }

  @Override
  public Relation translate(UnionExec node, NodeContext context) {
    SparkContext spark = node.session().sparkContext();
    ClassTag<ColumnarBatch> tag = Scala.classTag(ColumnarBatch.class);
    List<RDD<ColumnarBatch>> inputs =
        Scala.list(node.children()).stream().map(SparkPlan::executeColumnar).toList();
    RDD<ColumnarBatch> union =
        node.outputPartitioning() instanceof UnknownPartitioning
            ? spark.union(Scala.seq(inputs), tag)
            : new SQLPartitioningAwareUnionRDD<>(
                spark,
                Scala.seq(inputs.stream().filter(input -> input.getNumPartitions() > 0).toList()),
                node.outputPartitioning().numPartitions(),
                tag);
    return context.readBatches(union, Scala.list(node.output()));
  }
}
