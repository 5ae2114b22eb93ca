package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.keyfilter.KeyFilterJoins;
import dev.colonnade.plan.ColonnadeImport;
import dev.colonnade.plan.ColonnadeOperator;
import dev.colonnade.plan.ColonnadeRowToColumnar;
import dev.colonnade.plan.ColonnadeStage;
import dev.colonnade.scan.ParquetScans;
import dev.colonnade.substrait.ExpressionTranslator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.EmptyRelationExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/**
 * Judges whether a run of light native operators saves more than its conversions cost. A light
 * operator is one that Spark fuses into its neighbours' generated code at little cost. Spark fuses
 * broadcast hash joins and partial hash aggregations too, so they are judged with what lies below
 * them. The others, such as sorts and shuffled joins, always pay for their conversions.
 */
final class ConversionCosts {
  /** What spark.colonnade.disable calls this rule. */
  static final String NAME = "CostFallback";

  static final String REASON = "conversions would cost more than native operators save here";

  // About the nanoseconds that each takes for a row, in `./run bench fallback`.
  private static final int ROW_TO_BATCH = 12;
  private static final int VALUE_TO_BATCH = 4;
  private static final int ROW_COPY = 45;
  private static final int NESTED_VALUE_TO_ROW = 60;
  private static final int BATCH_TO_ROW = 3;
  private static final int VALUE_TO_ROW = 2;
  private static final int JVM_CALL = 25;
  private static final int SAVED_PER_SCANNED_VALUE = 5;
  private static final int SAVED_PER_LONG_DECIMAL_STEP = 30;
  private static final int SAVED_PER_PROBE = 10;
  private static final int SAVED_PER_GROUPED_VALUE = 4;

  /** Half of this with few groups, and several times as much with many. */
  private static final int SAVED_PER_GROUPING_KEY = 35;

  private static final List<Class<?>> LIGHT =
      List.of(
          FileSourceScanExec.class,
          RangeExec.class,
          ProjectExec.class,
          FilterExec.class,
          SampleExec.class,
          GenerateExec.class,
          ExpandExec.class,
          LimitExec.class,
          UnionExec.class,
          CoalesceExec.class);

  private long savedNanos;
  private boolean aggregates;
  private boolean readsRows;

  private ConversionCosts() {}

  /** For one of Spark's own nodes. */
  static boolean isLight(SparkPlan node) {
    return LIGHT.stream().anyMatch(type -> type.isInstance(node))
        || (node instanceof BaseAggregateExec aggregate
            && aggregate.groupingExpressions().isEmpty());
  }

  /** Whether Spark would run the node in the same loop as its input. */
  static boolean isFused(SparkPlan node) {
    return isLight(node)
        || (node instanceof BroadcastHashJoinExec && !KeyFilterJoins.isOne(node))
        || (node instanceof HashAggregateExec aggregate
            && aggregate.requiredChildDistributionExpressions().isEmpty());
  }

  /**
   * Whether the fused operators from {@code top} down had better be Spark's. Never so unless they
   * read Spark's rows.
   *
   * @param yieldsRows whether its consumer reads rows rather than batches
   */
  static boolean favorSpark(SparkPlan top, boolean yieldsRows) {
    ConversionCosts costs = new ConversionCosts();
    costs.add(top);
    if (!costs.aggregates) {
      costs.savedNanos += yieldsRows ? -toRows(top) : toBatches(top);
    }
    return costs.readsRows && costs.savedNanos <= 0;
  }

  /** An ungrouped aggregate gives a row for each task, which repays no native exchange's set-up. */
  static boolean isOneRowOfSparks(SparkPlan input) {
    return input instanceof ColonnadeRowToColumnar rows
        && rows.child() instanceof BaseAggregateExec aggregate
        && aggregate.groupingExpressions().isEmpty();
  }

  private void add(SparkPlan plan) {
    if (plan instanceof ColonnadeStage stage) {
      add(stage.child());
    } else if (plan instanceof ColonnadeRowToColumnar rows) {
      if (!(rows.child() instanceof EmptyRelationExec)) {
        readRows(toBatches(plan) + (copiesItsRows(rows.child()) ? ROW_COPY : 0));
      }
    } else if (plan instanceof ColonnadeImport) {
      readRows((long) VALUE_TO_BATCH * plan.output().size());
    } else if (plan instanceof ColonnadeOperator node && isFused(node.original())) {
      addOperator(node.original());
      Scala.list(plan.children()).forEach(this::add);
    } else if (!Transitions.isBroadcast(plan)) {
      savedNanos += toRows(plan);
    }
  }

  private void addOperator(SparkPlan node) {
    if (node instanceof FileSourceScanExec scan) {
      // The native scan has Spark's reader decode the other types, as rows.
      long rowColumns =
          scan.requiredSchema().count(field -> !ParquetScans.decodes(field.dataType()));
      if (rowColumns == 0) {
        savedNanos += (long) SAVED_PER_SCANNED_VALUE * scan.output().size();
      } else {
        readRows(toBatches(scan) + NESTED_VALUE_TO_ROW * rowColumns);
      }
    }
    if (node instanceof BroadcastHashJoinExec) {
      savedNanos += SAVED_PER_PROBE;
    }
    aggregates |= node instanceof BaseAggregateExec;
    for (Expression expression : evaluatedForEachRow(node)) {
      int calls = ExpressionTranslator.jvmCalls(expression).size();
      if (calls > 0) {
        savedNanos -= (long) JVM_CALL * calls;
      } else {
        savedNanos += SAVED_PER_LONG_DECIMAL_STEP * longDecimalSteps(expression);
      }
    }
    if (node instanceof BaseAggregateExec aggregate) {
      for (Attribute field : Scala.list(aggregate.aggregateBufferAttributes())) {
        savedNanos += isLongDecimal(field) ? SAVED_PER_LONG_DECIMAL_STEP : 0;
      }
      if (aggregate.groupingExpressions().nonEmpty()) {
        savedNanos +=
            (long) SAVED_PER_GROUPING_KEY * aggregate.groupingExpressions().size()
                + (long) SAVED_PER_GROUPED_VALUE * aggregate.aggregateExpressions().size();
      }
    }
  }

  /** Generated code that makes several rows of one copies and queues each that leaves it. */
  private static boolean copiesItsRows(SparkPlan node) {
    if (node instanceof ProjectExec || node instanceof FilterExec) {
      return copiesItsRows(node.children().head());
    }
    return node instanceof GenerateExec || node instanceof ExpandExec;
  }

  private void readRows(long nanos) {
    readsRows = true;
    savedNanos -= nanos;
  }

  private static List<Expression> evaluatedForEachRow(SparkPlan node) {
    if (node instanceof BaseAggregateExec aggregate) {
      return Scala.list(aggregate.aggregateExpressions()).stream()
          .filter(call -> !AggregateFunctions.merges(call))
          .flatMap(call -> Scala.list(call.aggregateFunction().children()).stream())
          .toList();
    } else if (node instanceof GenerateExec generate) {
      return Scala.list(((Expression) generate.generator()).children());
    }
    return node instanceof FileSourceScanExec ? List.of() : Scala.list(node.expressions());
  }

  /** Spark computes these as BigDecimals. */
  private static long longDecimalSteps(Expression expression) {
    List<Expression> operands = Scala.list(expression.children());
    boolean isStep =
        !operands.isEmpty() && !(expression instanceof Alias) && isLongDecimal(expression);
    return (isStep ? 1 : 0) + operands.stream().mapToLong(ConversionCosts::longDecimalSteps).sum();
  }

  private static boolean isLongDecimal(Expression value) {
    return value.dataType() instanceof DecimalType type
        && type.precision() > Decimal.MAX_LONG_DIGITS();
  }

  private static long toBatches(SparkPlan rows) {
    return ROW_TO_BATCH + (long) VALUE_TO_BATCH * rows.output().size();
  }

  private static long toRows(SparkPlan batches) {
    return BATCH_TO_ROW + (long) VALUE_TO_ROW * batches.output().size();
  }
}
