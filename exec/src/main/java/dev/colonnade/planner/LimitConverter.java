package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import org.apache.spark.sql.execution.GlobalLimitExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.SparkPlan;

/** For a limit within each partition, which is all that a local and a global one are. */
record LimitConverter<T extends SparkPlan & LimitExec>(Class<T> operator)
    implements OperatorConverter<T>, RelTranslator<T> {
  @Override
  public Conversion convert(T node, Demand demand, Planner planner) {
    // The order decides which rows stay.
    return planner.operator(node, this, demand, Demand.ORDERED);
  }

  @Override
  public Relation translate(T node, NodeContext context) {
    int offset = node instanceof GlobalLimitExec global ? global.offset() : 0;
    return Sorts.limit(
        context.input(node.child(), context.required()), node.limit(), offset, context);
  }
}
