package dev.colonnade.cache;

import dev.colonnade.setup.Setup;
import java.util.Set;
import org.apache.spark.SparkUnsupportedOperationException;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.CollectionConverters;

/** What the cache decides from the plan of a table. */
final class CachedPlans {
  private static final Set<Class<?>> REPEATABLE =
      Set.of(
          Range.class,
          LocalRelation.class,
          Project.class,
          Filter.class,
          Sort.class,
          Union.class,
          SubqueryAlias.class,
          View.class);

  private CachedPlans() {}

  /**
   * Whether a partition that is computed again has the same rows. If not, the driver's bounds can't
   * be trusted: Spark keeps the block of a cancelled task, but drops what the task reports.
   */
  static boolean isRepeatable(LogicalPlan plan) {
    boolean isKnown =
        REPEATABLE.contains(plan.getClass())
            || (plan instanceof RepartitionByExpression exchange
                && exchange.partitionExpressions().nonEmpty())
            || (plan instanceof LogicalRelation table
                && table.relation() instanceof HadoopFsRelation);
    return isKnown
        && plan.expressions()
            .forall(
                tree ->
                    tree.deterministic()
                        && !tree.exists(
                            node ->
                                node instanceof NonSQLExpression
                                    || node instanceof UserDefinedExpression
                                    || node instanceof PlanExpression<?>))
        && plan.children().forall(CachedPlans::isRepeatable);
  }

  /**
   * Whether a plan that is about to be cached hands over rows or columns.
   *
   * @param columnar what Spark makes of {@code plan} for a serializer that takes columns
   */
  static SparkPlan choose(SparkPlan plan, SparkPlan columnar) {
    if (columnar instanceof AdaptiveSparkPlanExec) {
      // Its final plan is unknown. If that makes rows, Spark turns them into columns at its top.
      return runsNatively(plan.conf()) && sparkCanMakeColumns(plan) ? columnar : plan;
    }
    if (columnar instanceof UnionExec) {
      // A columnar union concatenates partitions, even where it claims to keep their partitioning.
      return plan.supportsColumnar() ? asRows(plan) : plan;
    }
    return columnar;
  }

  private static boolean runsNatively(SQLConf conf) {
    return Setup.hasPlugin(conf::getConfString) && Setup.isEnabled(conf::getConfString);
  }

  private static boolean sparkCanMakeColumns(SparkPlan plan) {
    try {
      var unused = new RowToColumnConverter(plan.schema());
      return true;
    } catch (SparkUnsupportedOperationException unsupportedType) {
      return false;
    }
  }

  private static SparkPlan asRows(SparkPlan plan) {
    var columns =
        CollectionConverters.asJava(plan.output()).stream().map(NamedExpression.class::cast);
    return new ProjectExec(CollectionConverters.asScala(columns.toList()).toSeq(), plan);
  }
}
