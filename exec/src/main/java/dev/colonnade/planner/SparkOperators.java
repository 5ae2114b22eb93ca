package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.catalyst.expressions.CodegenObjectFactoryMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LeafExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.execution.*;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/** What the planner knows of the operators that it leaves to Spark. */
final class SparkOperators {
  private SparkOperators() {}

  /** Any operator that isn't known to ignore or pass on order is taken to rely on it. */
  static Demand inputDemand(SparkPlan node, Demand demand) {
    if (node instanceof ShuffleExchangeExec exchange) {
      return shuffleDemand(exchange);
    } else if (node instanceof SortExec sort) {
      return sortDemand(sort);
    } else if (node instanceof BroadcastExchangeExec) {
      return Demand.UNORDERED;
    } else if (node instanceof ProjectExec
        || node instanceof FilterExec
        || node instanceof UnionExec
        || node instanceof ExpandExec) {
      return Planner.inputDemand(node, demand);
    }
    return Demand.ORDERED;
  }

  /** What a shuffle, ours or Spark's, needs so that a retried map task writes the same output. */
  static Demand shuffleDemand(ShuffleExchangeExec exchange) {
    boolean dealsByPosition =
        exchange.outputPartitioning() instanceof RoundRobinPartitioning
            && !exchange.conf().sortBeforeRepartition();
    boolean sortsByNoColumn =
        exchange.outputPartitioning() instanceof RangePartitioning range
            && tiesEveryRow(range.ordering());
    // An order that nobody demands may change with a spill.
    return dealsByPosition || sortsByNoColumn ? Demand.ORDERED : Demand.SHUFFLED;
  }

  /** A sort discards its input's order, unless it is by constants and so leaves it as it was. */
  static Demand sortDemand(SortExec sort) {
    return tiesEveryRow(sort.sortOrder()) ? Demand.ORDERED : Demand.UNORDERED;
  }

  private static boolean tiesEveryRow(Seq<SortOrder> orders) {
    return orders.forall(order -> order.deterministic() && order.references().isEmpty());
  }

  /** Whether Spark would run the node as generated code, which evaluates and reads lazily. */
  static boolean generatesCode(SparkPlan node) {
    SQLConf conf = node.conf();
    return conf.wholeStageEnabled()
        && !conf.codegenFactoryMode().equals(CodegenObjectFactoryMode.NO_CODEGEN())
        && node instanceof CodegenSupport generated
        && generated.supportCodegen()
        && !node.expressions().exists(tree -> tree.exists(SparkOperators::isInterpreted))
        && !hasTooManyFields(node)
        && !node.children().exists(SparkOperators::hasTooManyFields);
  }

  private static boolean isInterpreted(Expression expression) {
    return expression instanceof CodegenFallback && !(expression instanceof LeafExpression);
  }

  private static boolean hasTooManyFields(SparkPlan node) {
    return WholeStageCodegenExec.isTooManyFields(node.conf(), node.schema());
  }

  /** Whether the node is a command, a result or Spark's scaffolding, and so no fallback. */
  static boolean isScaffolding(SparkPlan node) {
    return node instanceof AdaptiveSparkPlanExec
        || node instanceof QueryStageExec
        || node instanceof AQEShuffleReadExec
        || node instanceof ReusedExchangeExec
        || node instanceof BaseSubqueryExec
        || node instanceof WholeStageCodegenExec
        || node instanceof InputAdapter
        || node instanceof ExecutedCommandExec
        || node instanceof V2CommandExec
        || node instanceof DataWritingCommandExec
        || node instanceof WriteFilesExec
        || node instanceof CommandResultExec
        || node instanceof LocalTableScanExec
        || node instanceof OneRowRelationExec
        || node instanceof EmptyRelationExec
        || node instanceof CollectLimitExec
        || node instanceof DeserializeToObjectExec;
  }
}
