package dev.colonnade.substrait;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import io.substrait.proto.Expression.IfThen;
import io.substrait.proto.Expression.SingularOrList;
import io.substrait.proto.FunctionOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Enumeration;
import scala.jdk.javaapi.CollectionConverters;

/** The expressions that have kernels: for each class, when it has one and how it is written. */
final class ExpressionTable {
  private static final FunctionOption OVERFLOW = Functions.option("overflow", "ERROR");
  private static final FunctionOption ZERO_DIVISOR =
      Functions.option("on_division_by_zero", "ERROR");
  private static final Map<Class<?>, Entry<?>> ENTRIES = new HashMap<>();

  private record Entry<T extends Expression>(
      Class<T> type,
      Predicate<? super T> applies,
      BiFunction<T, ExpressionTranslator, io.substrait.proto.Expression> writer) {
    Optional<io.substrait.proto.Expression> translate(
        Expression expression, ExpressionTranslator to) {
      return Optional.of(type.cast(expression)).filter(applies).map(node -> writer.apply(node, to));
    }
  }

  static {
    always(Alias.class, (e, to) -> to.translate(e.child()));
    always(KnownNotNull.class, (e, to) -> to.translate(e.child()));
    always(KnownFloatingPointNormalized.class, (e, to) -> to.translate(e.child()));
    always(DynamicPruningExpression.class, (e, to) -> to.translate(e.child()));
    always(
        org.apache.spark.sql.execution.ScalarSubquery.class,
        (e, to) -> to.translate(e.toLiteral()));

    always(And.class, (e, to) -> connective("and", e, to));
    always(Or.class, (e, to) -> connective("or", e, to));
    always(Not.class, (e, to) -> to.kernel("not", e));
    always(IsNull.class, (e, to) -> to.kernel("is_null", e));
    always(IsNotNull.class, (e, to) -> to.kernel("is_not_null", e));
    always(Coalesce.class, (e, to) -> to.kernel("coalesce", e));
    always(If.class, ExpressionTable::ifThen);
    always(CaseWhen.class, ExpressionTable::ifThen);

    exact(EqualTo.class, "equal");
    exact(EqualNullSafe.class, "is_not_distinct_from");
    exact(LessThan.class, "lt");
    exact(LessThanOrEqual.class, "lte");
    exact(GreaterThan.class, "gt");
    exact(GreaterThanOrEqual.class, "gte");
    when(
        In.class,
        e -> isTransparent(e) && e.list().nonEmpty() && e.list().forall(Literal.class::isInstance),
        (e, to) ->
            in(
                e.value(),
                Scala.list(e.list()).stream().map(option -> ((Literal) option).value()).toList(),
                to));
    // A set of boxed floats tells the two zeros apart.
    when(
        InSet.class,
        e ->
            isTransparent(e)
                && e.hset().nonEmpty()
                && !isFloating(e.child().dataType())
                && !(e.child().dataType() instanceof BinaryType),
        (e, to) -> in(e.child(), new ArrayList<>(CollectionConverters.asJava(e.hset())), to));

    arithmetic(Add.class, "add");
    arithmetic(Subtract.class, "subtract");
    arithmetic(Multiply.class, "multiply");
    division(Divide.class, "divide", type -> true);
    division(Remainder.class, "remainder", type -> true);
    division(Pmod.class, "pmod", type -> !(type instanceof DecimalType));
    division(IntegralDivide.class, "integral_divide", type -> type instanceof LongType);
    when(
        UnaryMinus.class,
        ExpressionTable::isNumeric,
        (e, to) ->
            to.kernelWithTwin(
                "negate",
                e,
                checks(e.failOnError() || e.dataType() instanceof DecimalType, OVERFLOW)));
    when(
        Abs.class,
        ExpressionTable::isNumeric,
        (e, to) ->
            to.kernelWithTwin(
                "abs",
                e,
                checks(e.failOnError() || e.dataType() instanceof DecimalType, OVERFLOW)));
    exact(NormalizeNaNAndZero.class, "normalize_float");
    always(
        IsNaN.class,
        (e, to) ->
            to.call(
                "coalesce",
                e.dataType(),
                List.of(to.kernel("is_nan", e), to.translate(Literal.FalseLiteral()))));

    when(
        Cast.class,
        e ->
            e.child().dataType().equals(e.dataType())
                || isNumericCast(e.child().dataType(), e.dataType()),
        ExpressionTable::cast);
    when(
        UnscaledValue.class,
        e -> ((DecimalType) e.child().dataType()).precision() <= Decimal.MAX_LONG_DIGITS(),
        (e, to) -> to.kernel("unscaled_value", e));
    always(
        MakeDecimal.class,
        (e, to) -> to.kernelWithTwin("make_decimal", e, checks(!e.nullOnOverflow(), OVERFLOW)));
    always(
        CheckOverflow.class,
        (e, to) -> to.kernelWithTwin("cast", e, checks(!e.nullOnOverflow(), OVERFLOW)));
    always(CheckOverflowInSum.class, (e, to) -> aggregateResult("cast", e, e.nullOnOverflow(), to));
    always(
        DecimalDivideWithOverflowCheck.class,
        (e, to) -> aggregateResult("divide", e, e.nullOnOverflow(), to));
    when(
        Round.class,
        ExpressionTable::roundsDecimalFraction,
        (e, to) -> to.kernelWithTwin("cast", e, 1, OVERFLOW));

    withTwin(Year.class, "year");
    withTwin(Quarter.class, "quarter");
    withTwin(Month.class, "month");
    withTwin(DayOfMonth.class, "day_of_month");
    withTwin(DayOfWeek.class, "day_of_week");
    when(
        DateAdd.class,
        e -> e.days().dataType() instanceof IntegerType,
        (e, to) -> to.kernel("add", e));
    when(
        DateSub.class,
        e -> e.days().dataType() instanceof IntegerType,
        (e, to) -> to.kernel("subtract", e));
    exact(DateDiff.class, "subtract");

    when(Like.class, e -> isTransparent(e) && isPlainPattern(e), (e, to) -> to.kernel("like", e));
    exact(StartsWith.class, "starts_with");
    exact(EndsWith.class, "ends_with");
    exact(Contains.class, "contains");
    when(
        Substring.class,
        e -> isTransparent(e) && e.dataType() instanceof StringType,
        (e, to) -> to.kernelWithTwin("substring", e));
    when(
        Length.class,
        ExpressionTable::isTransparent,
        (e, to) ->
            to.kernel(
                e.child().dataType() instanceof StringType ? "char_length" : "octet_length", e));
    exact(OctetLength.class, "octet_length");
    withTwin(Upper.class, "upper");
    withTwin(Lower.class, "lower");
    withTwin(Concat.class, "concat");

    when(Murmur3Hash.class, ExpressionTable::isTransparent, ExpressionTable::murmur3);
  }

  private ExpressionTable() {}

  static Set<Class<?>> expressions() {
    return Set.copyOf(ENTRIES.keySet());
  }

  /** Nothing if the expression has no kernel. */
  static Optional<io.substrait.proto.Expression> translate(
      Expression expression, ExpressionTranslator to) {
    return Optional.ofNullable(ENTRIES.get(expression.getClass()))
        .flatMap(entry -> entry.translate(expression, to));
  }

  private static <T extends Expression> void when(
      Class<T> type,
      Predicate<? super T> applies,
      BiFunction<T, ExpressionTranslator, io.substrait.proto.Expression> writer) {
    ENTRIES.put(type, new Entry<>(type, applies, writer));
  }

  private static <T extends Expression> void always(
      Class<T> type, BiFunction<T, ExpressionTranslator, io.substrait.proto.Expression> writer) {
    when(type, e -> true, writer);
  }

  private static <T extends Expression> void exact(Class<T> type, String name) {
    when(type, ExpressionTable::isTransparent, (e, to) -> to.kernel(name, e));
  }

  private static <T extends Expression> void withTwin(Class<T> type, String name) {
    when(type, ExpressionTable::isTransparent, (e, to) -> to.kernelWithTwin(name, e));
  }

  private static <T extends BinaryArithmetic> void arithmetic(Class<T> type, String name) {
    when(
        type,
        ExpressionTable::isNumeric,
        (e, to) ->
            to.kernelWithTwin(
                name, e, checks(e.failOnError() && !isFloating(e.dataType()), OVERFLOW)));
  }

  private static <T extends BinaryArithmetic> void division(
      Class<T> type, String name, Predicate<DataType> operands) {
    when(
        type,
        e -> isNumeric(e) && operands.test(e.left().dataType()),
        (e, to) -> to.kernelWithTwin(name, e, checks(e.failOnError(), ZERO_DIVISOR)));
  }

  private static FunctionOption[] checks(boolean checked, FunctionOption check) {
    return checked ? new FunctionOption[] {check} : new FunctionOption[0];
  }

  private static boolean isStrict(Enumeration.Value evalMode) {
    return !evalMode.equals(EvalMode.LEGACY());
  }

  private static boolean isTransparent(Expression e) {
    return e.children().nonEmpty()
        && e.children().forall(child -> BatchSchema.isTransparent(child.dataType()));
  }

  private static boolean isNumeric(Expression e) {
    return e.children().forall(child -> child.dataType() instanceof NumericType);
  }

  private static boolean isFloating(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  private static boolean isNumericCast(DataType from, DataType to) {
    if (from instanceof DecimalType) {
      return to instanceof NumericType && !(to instanceof FloatType);
    }
    if (to instanceof DecimalType) {
      return from instanceof NumericType && !(from instanceof FloatType);
    }
    return (from instanceof NumericType || from instanceof BooleanType)
        && (to instanceof NumericType || to instanceof BooleanType);
  }

  private static boolean roundsDecimalFraction(Round e) {
    return e.dataType() instanceof DecimalType
        && e.scale() instanceof Literal scale
        && scale.value() instanceof Integer digits
        && digits >= 0;
  }

  /** Spark matches decoded text, in which any invalid bytes have become U+FFFD. */
  private static boolean isPlainPattern(Like e) {
    return e.right() instanceof Literal literal
        && literal.value() instanceof UTF8String pattern
        && pattern
            .toString()
            .chars()
            .noneMatch(c -> c == '_' || c == e.escapeChar() || c == '\uFFFD');
  }

  private static io.substrait.proto.Expression cast(Cast e, ExpressionTranslator to) {
    DataType from = e.child().dataType();
    if (!isNumericCast(from, e.dataType())) {
      return to.translate(e.child());
    }
    boolean lossless = Cast.canUpCast(from, e.dataType()) || isFloating(e.dataType());
    return to.kernelWithTwin("cast", e, checks(isStrict(e.evalMode()) && !lossless, OVERFLOW));
  }

  /** Here a null operand is a sum that overflowed, for which ANSI mode has an error. */
  private static io.substrait.proto.Expression aggregateResult(
      String name, Expression e, boolean nullOnOverflow, ExpressionTranslator to) {
    io.substrait.proto.Expression result = to.kernelWithTwin(name, e);
    return nullOnOverflow
        ? result
        : to.call("coalesce", e.dataType(), List.of(result, to.jvmCall(e)));
  }

  private static io.substrait.proto.Expression murmur3(Murmur3Hash e, ExpressionTranslator to) {
    List<Expression> arguments = new ArrayList<>(Scala.list(e.children()));
    arguments.add(0, new Literal(e.seed(), DataTypes.IntegerType));
    return to.call("murmur3", e.dataType(), arguments.stream().map(to::translate).toList());
  }

  /** A chain becomes one call, however long it is. */
  private static io.substrait.proto.Expression connective(
      String name, BinaryOperator chain, ExpressionTranslator to) {
    List<io.substrait.proto.Expression> operands = new ArrayList<>();
    Deque<Expression> pending = new ArrayDeque<>(List.of(chain));
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (next.getClass() == chain.getClass()) {
        pending.push(((BinaryOperator) next).right());
        pending.push(((BinaryOperator) next).left());
      } else {
        operands.add(to.translate(next));
      }
    }
    return to.call(name, DataTypes.BooleanType, operands);
  }

  /** The children are conditions and values in turn, and then perhaps the value for the rest. */
  private static io.substrait.proto.Expression ifThen(Expression e, ExpressionTranslator to) {
    List<Expression> children = Scala.list(e.children());
    IfThen.Builder ifThen = IfThen.newBuilder();
    for (int i = 0; i + 1 < children.size(); i += 2) {
      ifThen.addIfs(
          IfThen.IfClause.newBuilder()
              .setIf(to.translate(children.get(i)))
              .setThen(to.translate(children.get(i + 1))));
    }
    if (children.size() % 2 == 1) {
      ifThen.setElse(to.translate(children.get(children.size() - 1)));
    }
    return io.substrait.proto.Expression.newBuilder().setIfThen(ifThen).build();
  }

  private static io.substrait.proto.Expression in(
      Expression value, List<Object> options, ExpressionTranslator to) {
    SingularOrList.Builder list = SingularOrList.newBuilder().setValue(to.translate(value));
    options.forEach(option -> list.addOptions(to.translate(new Literal(option, value.dataType()))));
    return io.substrait.proto.Expression.newBuilder().setSingularOrList(list).build();
  }
}
