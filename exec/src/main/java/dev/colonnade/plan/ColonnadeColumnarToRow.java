package dev.colonnade.plan;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.cache.CacheScans;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ColumnarToRowTransition;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;

/** Gives native batches to Spark's operators, as rows. */
public final class ColonnadeColumnarToRow extends ColonnadeUnaryNode
    implements ColumnarToRowTransition {
  private static final long serialVersionUID = 1L;

  public ColonnadeColumnarToRow(SparkPlan child) {
    super(child);
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan newChild) {
    return new ColonnadeColumnarToRow(newChild);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return new RowRdd(
        child().executeColumnar(), BatchSchema.of(output()), emptyPartitions(child()));
  }

  /** Those that a cached table's bounds rule out, if nothing above it can make rows of none. */
  private static Supplier<Set<Integer>> emptyPartitions(SparkPlan plan) {
    if (plan instanceof TableCacheQueryStageExec stage) {
      return emptyPartitions(stage.plan());
    }
    SparkPlan node = plan instanceof ColonnadeOperator operator ? operator.original() : plan;
    if (node instanceof ColonnadeStage
        || node instanceof FilterExec
        || node instanceof ProjectExec) {
      return emptyPartitions(node.children().head());
    }
    return node instanceof InMemoryTableScanExec scan
        ? CacheScans.ruledOutPartitions(scan)
        : Set::of;
  }
}
