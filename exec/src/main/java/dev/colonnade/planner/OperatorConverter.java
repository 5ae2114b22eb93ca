package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.execution.SparkPlan;

/** Replaces one class of Spark's operators. It has no state. */
public interface OperatorConverter<T extends SparkPlan> {
  /** Matched exactly: a subclass may mean something else. */
  Class<T> operator();

  /**
   * The planner has checked the settings, and that the engine can hold the node's input and output.
   * A converter refuses before it converts any child.
   */
  Conversion convert(T node, Demand demand, Planner planner);
}
