package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryBroadcastExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import scala.runtime.AbstractPartialFunction;

/**
 * Converts the broadcasts of dynamic partition pruning, which Spark makes without running any rule
 * on them. Left as they are, they wouldn't equal the join's, and the build side would run twice.
 */
final class PruningBroadcasts extends AbstractPartialFunction<Expression, Expression> {
  private final Planner planner;

  private PruningBroadcasts(Planner planner) {
    this.planner = planner;
  }

  static SparkPlan convert(SparkPlan plan, Planner planner) {
    return plan.transformAllExpressions(new PruningBroadcasts(planner));
  }

  @Override
  public boolean isDefinedAt(Expression expression) {
    return expression instanceof InSubqueryExec in
        && in.plan() instanceof SubqueryBroadcastExec subquery
        && subquery.child() instanceof BroadcastExchangeExec;
  }

  @Override
  public Expression apply(Expression expression) {
    InSubqueryExec in = (InSubqueryExec) expression;
    SubqueryBroadcastExec subquery = (SubqueryBroadcastExec) in.plan();
    SparkPlan exchange = planner.pipelineInput(subquery.child(), Demand.UNORDERED);
    return in.withNewPlan(subquery.withNewChildInternal(exchange));
  }
}
