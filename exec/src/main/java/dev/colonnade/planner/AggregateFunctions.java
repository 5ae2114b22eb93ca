package dev.colonnade.planner;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitXorAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevPop;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevSamp;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.VariancePop;
import org.apache.spark.sql.catalyst.expressions.aggregate.VarianceSamp;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Spark's aggregate functions that the engine has, and how each is made of its primitives. */
final class AggregateFunctions {
  private static final Map<Class<?>, Function<Use, AggregateBuffer>> BUILDERS =
      Map.ofEntries(
          Map.entry(Count.class, Use::count),
          Map.entry(Sum.class, Use::sum),
          Map.entry(Average.class, Use::average),
          Map.entry(Min.class, use -> use.sameLayout("min")),
          Map.entry(Max.class, use -> use.sameLayout("max")),
          Map.entry(BitAndAgg.class, use -> use.sameLayout("bit_and")),
          Map.entry(BitOrAgg.class, use -> use.sameLayout("bit_or")),
          Map.entry(BitXorAgg.class, use -> use.sameLayout("bit_xor")),
          Map.entry(StddevPop.class, use -> use.sameLayout("moments")),
          Map.entry(StddevSamp.class, use -> use.sameLayout("moments")),
          Map.entry(VariancePop.class, use -> use.sameLayout("moments")),
          Map.entry(VarianceSamp.class, use -> use.sameLayout("moments")),
          Map.entry(First.class, use -> use.pick("first", ((First) use.function()).ignoreNulls())),
          Map.entry(Last.class, use -> use.pick("last", ((Last) use.function()).ignoreNulls())));

  private AggregateFunctions() {}

  /** Whether the function takes buffers rather than values. */
  static boolean merges(AggregateExpression call) {
    return call.mode() instanceof PartialMerge$ || call.mode() instanceof Final$;
  }

  /** Why the engine can't compute this, if it can't. */
  static Optional<String> refusal(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    if (!BUILDERS.containsKey(function.getClass())) {
      return Optional.of(function.prettyName() + " has no native form");
    }
    if (function instanceof First first && !merges(call) && Sorts.mayFail(first.child())) {
      return Optional.of(
          "%s may fail, and Spark evaluates it only for a first row".formatted(first.child()));
    }
    return Scala.list(function.children()).stream()
        .map(Expression::dataType)
        .filter(type -> !accepts(function, type))
        .map(type -> "%s of %s has no native form".formatted(function.prettyName(), type.sql()))
        .findFirst();
  }

  /** As Spark's optimizer judges when it keeps a sort below an aggregation. */
  static boolean dependsOnOrder(AggregateFunction function) {
    return function instanceof First
        || function instanceof Last
        || (roundsByOrder(function)
            && !(function.children().head().dataType() instanceof IntegralType));
  }

  /** Whether it adds doubles. */
  static boolean roundsByOrder(AggregateFunction function) {
    return !(function instanceof Min
            || function instanceof Max
            || function instanceof First
            || function instanceof Last)
        && function.aggBufferAttributes().head().dataType().equals(DoubleType);
  }

  private static boolean accepts(AggregateFunction function, DataType type) {
    if (function instanceof Min || function instanceof Max) {
      return BatchSchema.isTransparent(type);
    }
    if (type instanceof AnsiIntervalType
        && (function instanceof Sum || function instanceof Average)) {
      return !(type instanceof YearMonthIntervalType)
          && !additionOf((DeclarativeAggregate) function).evalMode().equals(EvalMode.TRY());
    }
    return BatchSchema.columnType(type).isPresent();
  }

  /** How Spark adds to a sum that isn't a decimal. */
  private static Add additionOf(DeclarativeAggregate function) {
    return (Add) function.mergeExpressions().head().find(Add.class::isInstance).get();
  }

  /**
   * One function of one operator.
   *
   * @param input the buffer's columns if the function {@link #merges}
   * @param inputExcess what {@link ExcessSums} describes, if the input has it
   * @param unsafeBuffer whether Spark would keep the buffer in an unsafe row
   */
  record Use(
      AggregateExpression call,
      List<Attribute> input,
      Optional<Attribute> inputExcess,
      boolean unsafeBuffer,
      Primitives primitives) {

    AggregateBuffer buffer() {
      return Optional.ofNullable(BUILDERS.get(function().getClass())).orElseThrow().apply(this);
    }

    private DeclarativeAggregate function() {
      return (DeclarativeAggregate) call.aggregateFunction();
    }

    private Expression value() {
      return function().children().head();
    }

    private List<DataType> bufferTypes() {
      return Scala.list(function().aggBufferAttributes()).stream()
          .map(Expression::dataType)
          .toList();
    }

    /** Null, and not evaluated, for the rows that the FILTER clause drops. */
    private Expression filtered(Expression value) {
      return call.filter().isEmpty()
          ? value
          : new If(call.filter().get(), value, new Literal(null, value.dataType()));
    }

    private List<Attribute> primitive(
        String name,
        List<? extends Expression> arguments,
        List<DataType> stateTypes,
        @Nullable Expression checkedAdd) {
      return primitives.add(
          new Primitives.Call(name, merges(call), arguments, stateTypes, checkedAdd));
    }

    private AggregateBuffer sameLayout(String name) {
      List<? extends Expression> arguments = merges(call) ? input : List.of(filtered(value()));
      return new AggregateBuffer(primitive(name, arguments, bufferTypes(), null));
    }

    private AggregateBuffer pick(String name, boolean ignoreNulls) {
      Expression isCandidate = ignoreNulls ? new IsNotNull(value()) : Literal.TrueLiteral();
      List<? extends Expression> arguments =
          merges(call) ? input : List.of(filtered(value()), filtered(isCandidate));
      return new AggregateBuffer(primitive(name, arguments, bufferTypes(), null));
    }

    /** The last field of the buffer, for an average too. */
    private AggregateBuffer count() {
      List<Expression> nullable =
          Scala.list(function().children()).stream().filter(Expression::nullable).toList();
      List<Expression> arguments;
      if (merges(call)) {
        arguments = List.of(input.get(input.size() - 1));
      } else if (nullable.isEmpty()) {
        arguments = call.filter().isEmpty() ? List.of() : List.of(filtered(Literal.TrueLiteral()));
      } else if (nullable.size() == 1) {
        arguments = List.of(filtered(nullable.get(0)));
      } else {
        Expression anyNull =
            nullable.stream().<Expression>map(IsNull::new).reduce(Or::new).orElseThrow();
        arguments =
            List.of(
                filtered(new If(anyNull, new Literal(null, BooleanType), Literal.TrueLiteral())));
      }
      return new AggregateBuffer(primitive("count", arguments, List.of(LongType), null));
    }

    private AggregateBuffer sum() {
      return bufferTypes().size() == 1 ? new AggregateBuffer(plainSum()) : sumWithIsEmpty(input);
    }

    private AggregateBuffer average() {
      Expression count = count().fields().get(0);
      DataType type = bufferTypes().get(0);
      if (type instanceof DecimalType) {
        AggregateBuffer sum = sumWithIsEmpty(merges(call) ? input.subList(0, 1) : input);
        return new AggregateBuffer(List.of(sum.fields().get(0), count), sum.excess());
      }
      Expression zero = function().initialValues().head();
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
      Add add = additionOf(function());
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
      return new AggregateBuffer(state.subList(0, 2), state.get(2));
    }
  }
}
