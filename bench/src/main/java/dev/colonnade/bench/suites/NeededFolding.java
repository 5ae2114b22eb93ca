package dev.colonnade.bench.suites;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.TypeOf;
import org.apache.spark.sql.catalyst.expressions.VariableReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Folds what Spark can't run otherwise: {@code typeof} doesn't compile, and a variable doesn't
 * serialize.
 */
public final class NeededFolding extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectOptimizerRule(session -> new Folding());
    return BoxedUnit.UNIT;
  }

  private static final class Folding extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.mapChildren(this::apply).mapExpressions(Folding::fold);
    }

    private static Expression fold(Expression expression) {
      boolean needsFolding =
          expression instanceof TypeOf
              || (expression instanceof VariableReference variable && variable.foldable());
      return needsFolding
          ? new Literal(expression.eval(null), expression.dataType())
          : expression.mapChildren(Folding::fold);
    }
  }
}
