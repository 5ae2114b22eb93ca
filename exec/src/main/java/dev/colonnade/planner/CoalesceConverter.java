package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;

final class CoalesceConverter
    implements OperatorConverter<CoalesceExec>, RelTranslator<CoalesceExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<CoalesceExec> operator() {
    return CoalesceExec.class;
  }

  @Override
  public Conversion convert(CoalesceExec node, Demand demand, Planner planner) {
    return planner.operatorOverPartitions(node, this, demand);
  }

  @Override
  public Relation translate(CoalesceExec node, NodeContext context) {
    RDD<ColumnarBatch> input = node.child().executeColumnar();
    // It has promised one partition, for which a global aggregate puts out a row even if it is
    // empty.
    RDD<ColumnarBatch> coalesced =
        node.numPartitions() == 1 && input.getNumPartitions() == 0
            ? node.session()
                .sparkContext()
                .parallelize(Scala.seq(List.of()), 1, Scala.classTag(ColumnarBatch.class))
            : input.coalesce(node.numPartitions(), false, Option.empty(), null);
    return context.readBatches(coalesced, Scala.list(node.output()));
  }
}
