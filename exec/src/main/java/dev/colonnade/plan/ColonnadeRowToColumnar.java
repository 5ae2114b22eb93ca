package dev.colonnade.plan;

import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import dev.colonnade.memory.NativeTask;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.RowToColumnarTransition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Gives the rows of Spark's operators to native ones, as batches. */
public final class ColonnadeRowToColumnar extends ColonnadeUnaryNode
    implements RowToColumnarTransition {
  private static final long serialVersionUID = 1L;

  public ColonnadeRowToColumnar(SparkPlan child) {
    super(child);
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan newChild) {
    return new ColonnadeRowToColumnar(newChild);
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child().execute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    BatchSchema schema = BatchSchema.of(output());
    return Partitions.map(
        child().execute(),
        ColumnarBatch.class,
        (index, rows) -> Conversions.toBatches(NativeTask.current(), schema, rows));
  }
}
