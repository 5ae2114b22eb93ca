package dev.colonnade.planner;

import static dev.colonnade.planner.AggregateFunctions.additionOf;
import static dev.colonnade.planner.AggregateFunctions.merges;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.colonnade.Scala;
import dev.colonnade.substrait.BloomFilters;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * One function of one operator, and the ways to build its buffer from primitives.
 *
 * @param filter its FILTER clause, as Spark evaluates it
 * @param input the buffer's columns if the function {@link AggregateFunctions#merges}
 * @param inputExcess what {@link ExcessSums} describes, if the input has it
 * @param unsafeBuffer whether Spark would keep the buffer in an unsafe row
 */
record AggregateUse(
    AggregateExpression call,
    Optional<Expression> filter,
    List<Attribute> input,
    Optional<Attribute> inputExcess,
    boolean unsafeBuffer,
    Primitives primitives) {

  private static final int COVARIANCE_FIELDS = 4;

  AggregateFunction function() {
    return call.aggregateFunction();
  }

  Expression value() {
    return function().children().head();
  }

  List<DataType> bufferTypes() {
    return Scala.list(function().aggBufferAttributes()).stream().map(Expression::dataType).toList();
  }

  /** Null, and not evaluated, for the rows that the FILTER clause drops. */
  Expression filtered(Expression value) {
    return filter.isEmpty()
        ? value
        : new If(filter.get(), value, new Literal(null, value.dataType()));
  }

  private List<Attribute> primitive(
      String name,
      List<? extends Expression> arguments,
      List<DataType> stateTypes,
      @Nullable Expression checkedAdd) {
    return primitives.add(
        new Primitives.Call(name, merges(call), arguments, stateTypes, checkedAdd, List.of()));
  }

  AggregateBuffer sameLayout(String name) {
    List<? extends Expression> arguments = merges(call) ? input : filteredArguments();
    return new AggregateBuffer(primitive(name, arguments, bufferTypes(), null));
  }

  private List<Expression> filteredArguments() {
    return Scala.list(function().children()).stream().map(this::filtered).toList();
  }

  /** The covariance of (x, y) and then the variance of x, both over the whole pairs. */
  AggregateBuffer regression() {
    List<? extends Expression> pairs;
    List<? extends Expression> xs;
    if (merges(call)) {
      pairs = input.subList(0, COVARIANCE_FIELDS);
      xs = input.subList(COVARIANCE_FIELDS, input.size());
    } else {
      Expression y = filteredArguments().get(0);
      Expression x = filteredArguments().get(1);
      pairs = List.of(x, y);
      xs = List.of(new If(new IsNull(y), new Literal(null, DoubleType), x));
    }
    List<DataType> types = bufferTypes();
    List<Attribute> fields =
        new ArrayList<>(primitive("covariance", pairs, types.subList(0, COVARIANCE_FIELDS), null));
    fields.addAll(primitive("moments", xs, types.subList(COVARIANCE_FIELDS, types.size()), null));
    return new AggregateBuffer(fields);
  }

  AggregateBuffer bloomFilter() {
    Expression argument =
        merges(call) ? input.get(0) : filtered(WindowFunctions.cast(value(), LongType));
    List<Attribute> state =
        primitives.add(
            new Primitives.Call(
                "bloom_filter",
                merges(call),
                List.of(argument),
                List.of(BinaryType, BooleanType),
                null,
                BloomFilters.shapeOf((BloomFilterAggregate) function())));
    Expression result = new If(state.get(1), new Literal(null, BinaryType), state.get(0));
    return new AggregateBuffer(state.subList(0, 1), null, result);
  }

  AggregateBuffer pick(String name, boolean ignoreNulls) {
    Expression isCandidate = ignoreNulls ? new IsNotNull(value()) : Literal.TrueLiteral();
    List<? extends Expression> arguments =
        merges(call) ? input : List.of(filtered(value()), filtered(isCandidate));
    return new AggregateBuffer(primitive(name, arguments, bufferTypes(), null));
  }

  /** The last field of the buffer, for an average too. */
  AggregateBuffer count() {
    List<Expression> arguments =
        merges(call)
            ? List.of(input.get(input.size() - 1))
            : nullIfUncounted(function())
                .or(() -> filter.map(any -> Literal.TrueLiteral()))
                .map(this::filtered)
                .stream()
                .toList();
    return new AggregateBuffer(primitive("count", arguments, List.of(LongType), null));
  }

  /**
   * Empty if every row counts. As in Spark, only nullable arguments are read, up to the first null.
   */
  static Optional<Expression> nullIfUncounted(AggregateFunction function) {
    List<Expression> nullable =
        Scala.list(function.children()).stream().filter(Expression::nullable).toList();
    return nullable.size() == 1
        ? Optional.of(nullable.get(0))
        : nullable.stream()
            .<Expression>map(IsNull::new)
            .reduce(Or::new)
            .map(anyNull -> new If(anyNull, new Literal(null, BooleanType), Literal.TrueLiteral()));
  }

  AggregateBuffer sum() {
    return bufferTypes().size() == 1 ? new AggregateBuffer(plainSum()) : sumWithIsEmpty(input);
  }

  AggregateBuffer average() {
    Expression count = count().fields().get(0);
    DataType type = bufferTypes().get(0);
    if (type instanceof DecimalType) {
      AggregateBuffer sum = sumWithIsEmpty(merges(call) ? input.subList(0, 1) : input);
      return new AggregateBuffer(List.of(sum.fields().get(0), count), sum.excess(), null);
    }
    Expression zero = ((DeclarativeAggregate) function()).initialValues().head();
    return new AggregateBuffer(
        List.of(new Coalesce(Scala.seq(List.of(plainSum().get(0), zero))), count));
  }

  /** The engine widens decimals itself. */
  private Expression addend() {
    DataType type = bufferTypes().get(0);
    boolean needsCast = !(type instanceof DecimalType || type.equals(value().dataType()));
    return filtered(
        needsCast ? new Cast(value(), type, Option.empty(), EvalMode.LEGACY()) : value());
  }

  private List<Attribute> plainSum() {
    DataType type = bufferTypes().get(0);
    Add add = additionOf((DeclarativeAggregate) function());
    boolean checked =
        type instanceof AnsiIntervalType
            || (type.equals(LongType) && add.evalMode().equals(EvalMode.ANSI()));
    List<Expression> operands =
        List.of(new BoundReference(0, type, false), new BoundReference(1, type, false));
    return primitive(
        "sum",
        List.of(merges(call) ? input.get(0) : addend()),
        List.of(type),
        checked ? add.withNewChildren(Scala.seq(operands)) : null);
  }

  private AggregateBuffer sumWithIsEmpty(List<Attribute> mergedState) {
    DataType type = bufferTypes().get(0);
    List<Expression> arguments = new ArrayList<>(merges(call) ? mergedState : List.of(addend()));
    if (unsafeBuffer || !(type instanceof DecimalType)) {
      return new AggregateBuffer(
          primitive("bounded_sum", arguments, List.of(type, BooleanType), null));
    }
    if (inputExcess.isPresent()) {
      if (arguments.size() == 1) {
        arguments.add(Literal.FalseLiteral());
      }
      arguments.add(inputExcess.get());
    }
    List<Attribute> state =
        primitive("unbounded_sum", arguments, List.of(type, BooleanType, BinaryType), null);
    return new AggregateBuffer(state.subList(0, 2), state.get(2), null);
  }
}
