package dev.colonnade.planner;

import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.colonnade.Scala;
import dev.colonnade.planner.WindowPrimitives.Call;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import scala.Option;

/**
 * Sums and averages over a frame. The engine reports an overflow in a column, and Spark's own
 * expression makes of it what Spark would, for just that row. Public only for generated code.
 */
public final class WindowSums {
  /** A partition has fewer rows than ten to this power. */
  private static final int ROW_COUNT_DIGITS = 10;

  private WindowSums() {}

  /** The value of the engine's two columns of a checked decimal sum. */
  public static Decimal join(Decimal sum, long excess, int scale) {
    BigDecimal high = BigDecimal.valueOf(excess, scale - DecimalType.MAX_PRECISION());
    return Decimal.apply(high.add(sum.toJavaBigDecimal()));
  }

  static Expression sum(Sum function, Frame frame, WindowPrimitives primitives) {
    DataType type = function.dataType();
    if (type instanceof DecimalType) {
      UnaryOperator<Expression> result =
          sum -> new AggregateBuffer(List.of(sum, new IsNull(sum))).evaluate(function);
      return mayOverflow(function.child())
          ? checkedDecimalSum(function.child(), type, frame, primitives, result)
          : primitives.add(new Call("sum", type, function.child(), frame));
    }
    Expression value = WindowFunctions.cast(function.child(), type);
    if (!type.equals(LongType)
        || !function.child().dataType().equals(LongType)
        || function.evalContext().evalMode().equals(EvalMode.LEGACY())) {
      return primitives.add(new Call("sum", type, value, frame));
    }
    // The addition that overflowed, or else one of 0.
    return function
        .mergeExpressions()
        .head()
        .find(Add.class::isInstance)
        .get()
        .withNewChildren(
            Scala.seq(
                List.of(
                    primitives.add(new Call("checked_sum", type, value, frame)),
                    primitives.add(new Call("sum_excess", type, value, frame)))));
  }

  static Expression average(Average function, Frame frame, WindowPrimitives primitives) {
    DataType type = function.sumDataType();
    Expression value = function.child();
    Expression count = WindowFunctions.count(List.of(value), frame, primitives);
    UnaryOperator<Expression> result =
        sum -> new AggregateBuffer(List.of(sum, count)).evaluate(function);
    if (mayOverflow(value)) {
      return checkedDecimalSum(value, type, frame, primitives, result);
    }
    Expression addend = type instanceof DecimalType ? value : WindowFunctions.cast(value, type);
    return result.apply(primitives.add(new Call("sum", type, addend, frame)));
  }

  private static boolean mayOverflow(Expression value) {
    return value.dataType() instanceof DecimalType type
        && type.precision() + ROW_COUNT_DIGITS > DecimalType.MAX_PRECISION();
  }

  private static Expression checkedDecimalSum(
      Expression value,
      DataType type,
      Frame frame,
      WindowPrimitives primitives,
      UnaryOperator<Expression> result) {
    Expression sum = primitives.add(new Call("checked_sum", type, value, frame));
    Expression excess = primitives.add(new Call("sum_excess", LongType, value, frame));
    Expression joined =
        new StaticInvoke(
            WindowSums.class,
            type,
            "join",
            Scala.seq(List.of(sum, excess, new Literal(((DecimalType) type).scale(), IntegerType))),
            Scala.seq(List.of()),
            /* propagateNull= */ true,
            /* returnNullable= */ false,
            /* isDeterministic= */ true,
            Option.empty());
    // The joined sum breaks its type. The wrapper has no kernel, so it never leaves the JVM.
    return new If(
        new Not(new EqualTo(excess, WindowFunctions.number(0))),
        new KnownNullable(result.apply(joined)),
        result.apply(sum));
  }
}
