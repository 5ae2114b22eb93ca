package dev.colonnade.substrait;

import dev.colonnade.batch.BatchSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.Iterator;

/**
 * All that a task needs to run a pipeline. It holds no plan node, since every task deserializes it.
 * The plan refers to the elements of each list by position.
 */
@SuppressWarnings("ArrayRecordComponent")
public record PipelineSpec(
    byte[] plan,
    BatchSchema schema,
    List<Input> inputs,
    List<JvmExpression> expressions,
    List<Node> nodes,
    SQLMetric jvmRows)
    implements Serializable {
  /** Makes, in a task, the object that the engine expects for the input's kind. */
  public interface Input extends Serializable {
    Object open(Partition partition);
  }

  /** What one run of the pipeline reads: an iterator for each of its partitioned inputs. */
  public record Partition(int index, List<Iterator<?>> iterators) {}

  /** An expression that is bound to the columns of its arguments. */
  public record JvmExpression(Expression bound, int argumentCount, List<ErrorContext> contexts)
      implements Serializable {

    /** An error can leave state behind in an expression, such as half of a map. */
    public JvmExpression withFreshState() {
      Expression copy = bound.clone();
      ErrorContext.copyQueryContexts(bound, copy);
      return new JvmExpression(copy, argumentCount, contexts);
    }
  }

  /** A plan node or an input. The root's parent is -1. */
  public record Node(int parent, Map<String, SQLMetric> metrics) implements Serializable {}
}
