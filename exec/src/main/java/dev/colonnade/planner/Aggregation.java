package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.substrait.CommonSubexpressions;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.ExpressionTranslator;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import scala.jdk.javaapi.OptionConverters;

/** One of Spark's aggregations, by hashing or by sorting and in any mode, as a hash aggregation. */
final class Aggregation {
  // One object, since Java can't name a type that is both.
  private final SparkPlan plan;
  private final BaseAggregateExec node;

  Aggregation(SparkPlan plan) {
    this.plan = plan;
    node = (BaseAggregateExec) plan;
  }

  Relation translate(NodeContext context) {
    List<Attribute> mergedColumns = mergedColumns();
    Relation input = context.input(node.child(), columnsRead().$plus$plus(setOf(mergedColumns)));
    Primitives primitives = new Primitives();
    List<AggregateBuffer> buffers = new ArrayList<>();
    boolean unsafeBuffer = hasUnsafeBuffer();
    for (AggregateExpression call : calls()) {
      int width =
          AggregateFunctions.merges(call)
              ? call.aggregateFunction().aggBufferAttributes().size()
              : 0;
      List<Attribute> merged = mergedColumns.subList(0, width);
      mergedColumns = mergedColumns.subList(width, mergedColumns.size());
      Optional<Attribute> excess =
          merged.stream().findFirst().map(ExcessSums::beside).filter(input.positions()::contains);
      buffers.add(
          AggregateFunctions.bufferOf(
              new AggregateUse(call, filterOf(call), merged, excess, unsafeBuffer, primitives)));
    }

    Relation groups =
        primitives.aggregate(
            input,
            Scala.list(node.groupingExpressions()),
            sharingArguments(),
            groupsMayRepeat(context.demand()),
            context);
    if (context.demand().ordered()) {
      groups = Sorts.sort(groups, keyOrder(), setOf(groups.output()), context);
    }
    boolean isPartial =
        !buffers.isEmpty()
            && calls().stream()
                .noneMatch(
                    call -> call.mode() instanceof Final$ || call.mode() instanceof Complete$);
    return isPartial
        ? projectBuffers(groups, buffers, context)
        : projectResults(groups, buffers, context);
  }

  /** Why the engine can't run it, if it can't. */
  Optional<String> refusal() {
    for (NamedExpression key : Scala.list(node.groupingExpressions())) {
      DataType type = ((Expression) key).dataType();
      // Spark's own hash aggregation compares the bytes of nested keys too.
      boolean comparable =
          node instanceof SortAggregateExec
              ? BatchSchema.isTransparent(type)
              : UnsafeRowUtils.isBinaryStable(type) && BatchSchema.columnType(type).isPresent();
      if (!comparable) {
        return Optional.of("the engine can't group by values of type " + type.sql());
      }
    }
    if (node.groupingExpressions().nonEmpty()
        && functions().stream().anyMatch(BloomFilterAggregate.class::isInstance)) {
      return Optional.of("a Bloom filter for each group has no native form");
    }
    Optional<String> function =
        calls().stream().flatMap(call -> AggregateFunctions.refusal(call).stream()).findFirst();
    if (function.isEmpty() && setOf(mergedColumns()).size() < mergedColumns().size()) {
      return Optional.of("two of its functions share a buffer");
    }
    return function;
  }

  /** Generated code tests a FILTER clause as it does a filter's condition. */
  private Optional<Expression> filterOf(AggregateExpression call) {
    return OptionConverters.toJava(call.filter())
        .map(
            condition ->
                SparkOperators.generatesCode(plan) && ExpressionTranslator.canFail(condition)
                    ? Conditions.oneAfterAnother(
                        Conditions.inGeneratedOrder(new FilterExec(condition, plan)))
                    : condition);
  }

  /**
   * Spark shares subexpressions among the updates of its declarative functions. Generated code
   * computes them before any FILTER clause, and so too an argument that one update repeats.
   */
  private List<Expression> sharingArguments() {
    List<Expression> arguments = new ArrayList<>();
    for (AggregateExpression call : calls()) {
      if (AggregateFunctions.merges(call)
          || !(call.aggregateFunction() instanceof DeclarativeAggregate function)) {
        continue;
      }
      if (call.filter().isEmpty()) {
        arguments.addAll(argumentsRead(function));
      } else if (SparkOperators.generatesCode(plan)) {
        List<Expression> repeated =
            CommonSubexpressions.all(Scala.list(function.updateExpressions()));
        for (Expression argument : argumentsRead(function)) {
          arguments.add(argument);
          if (repeated.stream().anyMatch(part -> part.exists(argument::semanticEquals))) {
            // Listed twice, it is common by itself.
            arguments.add(argument);
          }
        }
      }
    }
    return arguments;
  }

  private static List<Expression> argumentsRead(DeclarativeAggregate function) {
    return function instanceof Count
        ? AggregateUse.nullIfUncounted(function).stream().toList()
        : Scala.list(function.children());
  }

  /** The order that Spark's operator takes and keeps, over the keys of its output. */
  private List<SortOrder> keyOrder() {
    List<SortOrder> orders = new ArrayList<>();
    for (SortOrder order : Scala.list(plan.requiredChildOrdering().head())) {
      Expression key = ((NamedExpression) order.child()).toAttribute();
      orders.add(new SortOrder(key, order.direction(), order.nullOrdering(), Scala.seq(List.of())));
    }
    return orders;
  }

  boolean dependsOnOrder() {
    return functions().stream().anyMatch(AggregateFunctions::dependsOnOrder);
  }

  /** Hashing needs no sorted input. */
  SparkPlan withoutInputSort() {
    if (node.child() instanceof SortExec sort
        && !sort.global()
        && sort.sortOrder().equals(plan.requiredChildOrdering().head())) {
      return plan.withNewChildren(sort.children());
    }
    return plan;
  }

  /** The plan's own references lack a floating-point key that is normalized under its own name. */
  private AttributeSet columnsRead() {
    return AttributeSet.apply(plan.expressions()).intersect(node.child().outputSet());
  }

  /** The input's last columns, which Spark goes by position for. */
  private List<Attribute> mergedColumns() {
    int width =
        calls().stream()
            .filter(AggregateFunctions::merges)
            .mapToInt(call -> call.aggregateFunction().aggBufferAttributes().size())
            .sum();
    List<Attribute> input = Scala.list(node.child().output());
    return input.subList(input.size() - width, input.size());
  }

  /** Otherwise Spark holds the buffer as objects, which may be too large for their types. */
  private boolean hasUnsafeBuffer() {
    return !isInVariables()
        && functions().stream()
            .flatMap(function -> Scala.list(function.aggBufferAttributes()).stream())
            .allMatch(field -> UnsafeRow.isMutable(field.dataType()));
  }

  /** Whether Spark would generate code that has the one buffer in variables. */
  private boolean isInVariables() {
    return node.groupingExpressions().isEmpty() && SparkOperators.generatesCode(plan);
  }

  /** An aggregation that needs no distribution is the first of two by the same keys. */
  private boolean groupsMayRepeat(Demand demand) {
    SQLConf conf = plan.conf();
    return demand.feedsShuffle()
        && node.requiredChildDistributionExpressions().isEmpty()
        && functions().stream().noneMatch(AggregateFunctions::roundsByOrder)
        && functions().stream().noneMatch(ApproximatePercentile.class::isInstance)
        && !conf.shuffleOrderIndependentChecksumEnabled()
        && !conf.shuffleChecksumMismatchFullRetryEnabled();
  }

  private Relation projectBuffers(
      Relation groups, List<AggregateBuffer> buffers, NodeContext context) {
    List<Expression> columns = new ArrayList<>(keysOf(groups));
    List<Attribute> output = new ArrayList<>(Scala.list(plan.output()));
    List<Expression> excesses = new ArrayList<>();
    for (AggregateBuffer buffer : buffers) {
      Attribute excess = buffer.excess();
      if (excess != null && isInVariables()) {
        output.add(ExcessSums.beside(output.get(columns.size())));
        excesses.add(excess);
      }
      columns.addAll(buffer.fields());
    }
    columns.addAll(excesses);
    return new Relation(context.project(groups, columns).rel(), output);
  }

  private Relation projectResults(
      Relation groups, List<AggregateBuffer> buffers, NodeContext context) {
    List<Expression> columns = new ArrayList<>(keysOf(groups));
    List<AggregateFunction> functions = functions();
    for (int i = 0; i < functions.size(); i++) {
      columns.add(buffers.get(i).evaluate(functions.get(i)));
    }
    List<Attribute> names = new ArrayList<>(keysOf(groups));
    names.addAll(Scala.list(node.aggregateAttributes()));
    Relation values = new Relation(context.project(groups, columns).rel(), names);
    List<Expression> results =
        Scala.list(node.resultExpressions()).stream().map(Expression.class::cast).toList();
    return SparkOperators.generatesCode(plan)
        ? context.projectApart(values, results)
        : context.project(values, results);
  }

  private List<Attribute> keysOf(Relation groups) {
    return Scala.list(node.groupingExpressions()).stream()
        .map(key -> groups.output().get(groups.column(key.toAttribute())))
        .toList();
  }

  private List<AggregateExpression> calls() {
    return Scala.list(node.aggregateExpressions());
  }

  private List<AggregateFunction> functions() {
    return calls().stream().map(AggregateExpression::aggregateFunction).toList();
  }

  private static AttributeSet setOf(List<Attribute> columns) {
    return AttributeSet.apply(Scala.<Expression>seq(columns));
  }
}
