package dev.colonnade.substrait;

import static dev.colonnade.substrait.ExpressionTable.OVERFLOW;
import static dev.colonnade.substrait.ExpressionTable.ZERO_DIVISOR;
import static dev.colonnade.substrait.ExpressionTable.checks;
import static dev.colonnade.substrait.ExpressionTable.integer;
import static dev.colonnade.substrait.ExpressionTable.isFloating;
import static dev.colonnade.substrait.ExpressionTable.literal;

import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import scala.Option;

/**
 * Arithmetic, rounding and bits. Powers and trigonometry stay on the JVM, since no other library
 * rounds them as it does.
 */
final class NumberExpressions {
  private NumberExpressions() {}

  static void addTo(ExpressionTable table) {
    addArithmetic(table);
    addDecimalSteps(table);
    addFloatFunctions(table);
    addRounding(table);
    addBits(table);
  }

  private static void addArithmetic(ExpressionTable table) {
    arithmetic(table, Add.class, "add");
    arithmetic(table, Subtract.class, "subtract");
    arithmetic(table, Multiply.class, "multiply");
    division(table, Divide.class, "divide", type -> true);
    division(table, Remainder.class, "remainder", type -> true);
    division(table, Pmod.class, "pmod", type -> !(type instanceof DecimalType));
    division(table, IntegralDivide.class, "integral_divide", type -> type instanceof LongType);
    signChange(table, UnaryMinus.class, "negate", UnaryMinus::failOnError);
    signChange(table, Abs.class, "abs", Abs::failOnError);
  }

  /** What Spark's optimizer and aggregates wrap decimals in. */
  private static void addDecimalSteps(ExpressionTable table) {
    table.when(
        UnscaledValue.class,
        e -> ((DecimalType) e.child().dataType()).precision() <= Decimal.MAX_LONG_DIGITS(),
        (e, to) -> to.kernel("unscaled_value", e));
    table.always(
        MakeDecimal.class,
        (e, to) -> to.kernelWithTwin("make_decimal", e, checks(!e.nullOnOverflow(), OVERFLOW)));
    table.always(
        CheckOverflow.class,
        (e, to) -> to.kernelWithTwin("cast", e, checks(!e.nullOnOverflow(), OVERFLOW)));
    table.always(
        CheckOverflowInSum.class, (e, to) -> aggregateResult("cast", e, e.nullOnOverflow(), to));
    table.always(
        DecimalDivideWithOverflowCheck.class,
        (e, to) -> aggregateResult("divide", e, e.nullOnOverflow(), to));
  }

  private static void addFloatFunctions(ExpressionTable table) {
    table.exact(NormalizeNaNAndZero.class, "normalize_float");
    table.always(
        IsNaN.class,
        (e, to) ->
            to.call(
                "coalesce",
                e.dataType(),
                List.of(to.kernel("is_nan", e), to.translate(Literal.FalseLiteral()))));
    table.exact(NaNvl.class, "nanvl");
    table.exact(Sqrt.class, "sqrt");
    table.exact(Exp.class, "exp");
    table.exact(Log.class, "ln");
    table.exact(Log10.class, "log10");
    table.always(Log2.class, (e, to) -> logarithm(e.child(), 2, to));
    table.when(
        Logarithm.class,
        e -> literal(e.left(), Double.class).filter(base -> base > 0 && base != 1).isPresent(),
        (e, to) -> logarithm(e.right(), literal(e.left(), Double.class).orElseThrow(), to));
    table.exact(Rint.class, "rint");
    table.when(
        Signum.class,
        e -> e.child().dataType().equals(DataTypes.DoubleType),
        (e, to) -> to.kernel("sign", e));
    table.always(ToDegrees.class, (e, to) -> times(e.child(), Math.toDegrees(1), to));
    table.always(ToRadians.class, (e, to) -> times(e.child(), Math.toRadians(1), to));
    // StrictMath.pow multiplies for this exponent.
    table.when(
        Pow.class,
        e -> literal(e.right(), Double.class).filter(exponent -> exponent == 2).isPresent(),
        (e, to) -> to.kernel("square", e.dataType(), List.of(e.left())));
  }

  private static void addRounding(ExpressionTable table) {
    rounding(table, Round.class, "round");
    rounding(table, BRound.class, "bround");
    rounding(table, RoundFloor.class, "floor");
    rounding(table, RoundCeil.class, "ceil");
    table.always(
        Floor.class,
        (e, to) -> to.kernelWithTwin("floor", e, List.of(e.child()), List.of(integer(0))));
    table.always(
        Ceil.class,
        (e, to) -> to.kernelWithTwin("ceil", e, List.of(e.child()), List.of(integer(0))));
  }

  private static void addBits(ExpressionTable table) {
    table.exact(BitwiseAnd.class, "bitwise_and");
    table.exact(BitwiseOr.class, "bitwise_or");
    table.exact(BitwiseXor.class, "bitwise_xor");
    table.always(
        BitwiseNot.class,
        (e, to) ->
            to.kernel("bitwise_xor", e.dataType(), List.of(e.child(), minusOne(e.dataType()))));
    table.exact(ShiftLeft.class, "shift_left");
    table.exact(ShiftRight.class, "shift_right");
    table.exact(ShiftRightUnsigned.class, "shift_right_unsigned");
    table.exact(BitwiseCount.class, "bit_count");
  }

  private static <T extends BinaryArithmetic> void arithmetic(
      ExpressionTable table, Class<T> type, String name) {
    table.when(
        type,
        NumberExpressions::isNumeric,
        (e, to) ->
            to.kernelWithTwin(
                name, e, checks(e.failOnError() && !isFloating(e.dataType()), OVERFLOW)));
  }

  private static <T extends BinaryArithmetic> void division(
      ExpressionTable table, Class<T> type, String name, Predicate<DataType> operands) {
    table.when(
        type,
        e -> isNumeric(e) && operands.test(e.left().dataType()),
        (e, to) ->
            to.kernelWithTwin(name, e, checks(e.failOnError() && !isBucket(e), ZERO_DIVISOR)));
  }

  /** A bucketed write sorts by this, and could not sort natively by a later key that may fail. */
  private static boolean isBucket(BinaryArithmetic e) {
    return e instanceof Pmod && literal(e.right(), Integer.class).orElse(0) > 0;
  }

  private static <T extends Expression> void signChange(
      ExpressionTable table, Class<T> type, String name, Predicate<T> failsOnError) {
    table.when(
        type,
        NumberExpressions::isNumeric,
        (e, to) -> {
          boolean checked =
              e.dataType() instanceof DecimalType
                  || (failsOnError.test(e) && !isFloating(e.dataType()));
          return to.kernelWithTwin(name, e, checks(checked, OVERFLOW));
        });
  }

  /** Only rounding before the point can overflow with an error. */
  private static <T extends RoundBase> void rounding(
      ExpressionTable table, Class<T> type, String name) {
    table.when(
        type,
        e ->
            literal(e.right(), Integer.class)
                .filter(digits -> rounds(e.dataType(), digits))
                .isPresent(),
        (e, to) -> {
          int digits = literal(e.right(), Integer.class).orElseThrow();
          return to.kernelWithTwin(
              name, e, List.of(e.left()), List.of(integer(digits)), checks(digits < 0, OVERFLOW));
        });
  }

  private static boolean rounds(DataType type, int digits) {
    return type instanceof DoubleType
        ? digits >= 0 && digits <= DecimalType.MAX_SCALE()
        : !(type instanceof FloatType);
  }

  private static Literal minusOne(DataType type) {
    return new Literal(
        new Cast(integer(-1), type, Option.empty(), EvalMode.LEGACY()).eval(null), type);
  }

  private static boolean isNumeric(Expression e) {
    return e.children().forall(child -> child.dataType() instanceof NumericType);
  }

  private static io.substrait.proto.Expression logarithm(
      Expression value, double base, ExpressionTranslator to) {
    return to.call(
        "divide",
        DataTypes.DoubleType,
        List.of(
            to.kernel("ln", DataTypes.DoubleType, List.of(value)),
            to.translate(new Literal(StrictMath.log(base), DataTypes.DoubleType))));
  }

  private static io.substrait.proto.Expression times(
      Expression value, double factor, ExpressionTranslator to) {
    return to.kernel(
        "multiply", value.dataType(), List.of(value, new Literal(factor, DataTypes.DoubleType)));
  }

  /** Here a null operand is a sum that overflowed, for which ANSI mode has an error. */
  private static io.substrait.proto.Expression aggregateResult(
      String name, Expression e, boolean nullOnOverflow, ExpressionTranslator to) {
    io.substrait.proto.Expression result = to.kernelWithTwin(name, e);
    return nullOnOverflow
        ? result
        : to.call("coalesce", e.dataType(), List.of(result, to.jvmCall(e)));
  }
}
