package dev.colonnade.planner;

import dev.colonnade.substrait.ExpressionTranslator;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.Relation;
import dev.colonnade.substrait.Types;
import io.substrait.proto.AggregateFunction;
import io.substrait.proto.AggregateRel;
import io.substrait.proto.AggregationPhase;
import io.substrait.proto.FunctionOption;
import io.substrait.proto.Rel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** The engine's aggregate functions that one operator calls. Equal calls are made once. */
final class Primitives {
  /** The engine knows it by this type URL alone. */
  private static final String REPEATED_GROUPS = "dev.colonnade/RepeatedGroups";

  /**
   * @param merges whether the arguments are the columns of states rather than values
   * @param checkedAdd Spark's addition of two bound operands, if it raises an error on overflow
   */
  record Call(
      String function,
      boolean merges,
      List<? extends Expression> arguments,
      List<DataType> stateTypes,
      @Nullable Expression checkedAdd,
      List<FunctionOption> options) {}

  private final Map<Call, List<Attribute>> states = new LinkedHashMap<>();

  /** Returns the columns of the call's state. */
  List<Attribute> add(Call call) {
    return states.computeIfAbsent(
        call,
        unused ->
            call.stateTypes().stream().map(type -> NodeContext.newAttribute(type, true)).toList());
  }

  /**
   * A row for each group: the keys, and then all states.
   *
   * @param sharing the arguments among which Spark looks for common subexpressions
   */
  Relation aggregate(
      Relation input,
      List<NamedExpression> keys,
      List<Expression> sharing,
      boolean groupsMayRepeat,
      NodeContext context) {
    Columns columns = new Columns();
    List<Attribute> output = new ArrayList<>();
    AggregateRel.Builder aggregate = AggregateRel.newBuilder().setCommon(context.common());
    AggregateRel.Grouping.Builder grouping = aggregate.addGroupingsBuilder();
    for (NamedExpression key : keys) {
      grouping.addExpressionReferences(output.size());
      aggregate.addGroupingExpressions(ExpressionTranslator.column(columns.add((Expression) key)));
      output.add(key.toAttribute());
    }
    states.forEach(
        (call, state) -> {
          AggregateFunction.Builder function = function(call, columns, context);
          for (Attribute column : state) {
            aggregate
                .addMeasuresBuilder()
                .setMeasure(function.setOutputType(Types.type(column.dataType(), true)));
          }
          output.addAll(state);
        });
    if (groupsMayRepeat) {
      aggregate.getAdvancedExtensionBuilder().addOptimizationBuilder().setTypeUrl(REPEATED_GROUPS);
    }
    aggregate.setInput(context.project(input, columns.expressions(), sharing).rel());
    return new Relation(Rel.newBuilder().setAggregate(aggregate).build(), output);
  }

  private static AggregateFunction.Builder function(
      Call call, Columns columns, NodeContext context) {
    AggregateFunction.Builder function =
        AggregateFunction.newBuilder()
            .setFunctionReference(context.functions().anchor(call.function()))
            .addAllOptions(call.options())
            .setPhase(
                call.merges()
                    ? AggregationPhase.AGGREGATION_PHASE_INTERMEDIATE_TO_INTERMEDIATE
                    : AggregationPhase.AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE);
    for (Expression argument : call.arguments()) {
      function.addArgumentsBuilder().setValue(ExpressionTranslator.column(columns.add(argument)));
    }
    Expression add = call.checkedAdd();
    if (add != null) {
      function.addOptions(context.functions().jvmOption(add, 2));
    }
    return function;
  }
}
