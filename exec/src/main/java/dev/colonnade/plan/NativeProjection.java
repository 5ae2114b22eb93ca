package dev.colonnade.plan;

import dev.colonnade.Settings;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.PipelineBuilder;
import dev.colonnade.substrait.PipelineSpec;
import dev.colonnade.substrait.Relation;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/** Evaluates any expressions over native batches, for nodes that aren't part of a stage. */
public final class NativeProjection implements Serializable {
  private static final long serialVersionUID = 1L;

  private final PipelineSpec spec;

  /**
   * Made on the driver, after any subqueries have finished.
   *
   * @param jvmRows the node's {@link ColonnadeStage#JVM_ROWS} metric
   */
  public NativeProjection(
      List<? extends Expression> outputs, List<Attribute> input, SQLMetric jvmRows) {
    this((rows, context) -> context.project(rows, outputs), input, jvmRows);
  }

  /** The same, for any steps from the input to the output. */
  public NativeProjection(
      BiFunction<Relation, NodeContext, Relation> steps, List<Attribute> input, SQLMetric jvmRows) {
    spec = new PipelineBuilder(Settings.of(SQLConf.get())).buildOver(input, steps, jvmRows);
  }

  public Iterator<ColumnarBatch> apply(int partitionIndex, Iterator<ColumnarBatch> batches) {
    return new PipelineIterator(spec, partitionIndex, List.of(batches));
  }
}
