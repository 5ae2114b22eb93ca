package dev.colonnade.planner;

import org.apache.spark.sql.execution.SparkPlan;

/** What a converter makes of an operator. */
public sealed interface Conversion {
  /** A node that yields native batches, over converted children. */
  record Native(SparkPlan plan) implements Conversion {}

  /** The operator stays Spark's. The reason is for users, and completes "Sort runs in Spark: ". */
  record Refused(String reason) implements Conversion {}
}
