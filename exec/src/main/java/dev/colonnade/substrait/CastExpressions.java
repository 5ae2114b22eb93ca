package dev.colonnade.substrait;

import static dev.colonnade.substrait.ExpressionTable.DOMAIN;
import static dev.colonnade.substrait.ExpressionTable.OVERFLOW;
import static dev.colonnade.substrait.ExpressionTable.checks;
import static dev.colonnade.substrait.ExpressionTable.integer;
import static dev.colonnade.substrait.ExpressionTable.isFloating;
import static dev.colonnade.substrait.ExpressionTable.text;

import dev.colonnade.batch.BatchSchema;
import io.substrait.proto.FunctionOption;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.*;

/** The casts that have kernels. */
final class CastExpressions {
  private static final Predicate<DataType> TEXT = CastExpressions::isPlainText;
  private static final Predicate<DataType> NUMBER =
      type -> type instanceof NumericType || type instanceof BooleanType;
  private static final Predicate<DataType> DATE = DateType.class::isInstance;
  private static final Predicate<DataType> INSTANT = TimestampType.class::isInstance;
  private static final Predicate<DataType> LOCAL_TIME = TimestampNTZType.class::isInstance;
  private static final Predicate<DataType> TIMESTAMP = INSTANT.or(LOCAL_TIME);

  private CastExpressions() {}

  static void addTo(ExpressionTable table) {
    table.when(
        Cast.class,
        e -> isNumericCast(e.child().dataType(), e.dataType()),
        CastExpressions::betweenNumbers);
    table.when(
        Cast.class,
        e ->
            DataType$.MODULE$.equalsIgnoreCompatibleNullability(e.child().dataType(), e.dataType()),
        (e, to) -> to.translate(e.child()));
    addText(table);
    addTimes(table);
  }

  private static void addText(ExpressionTable table) {
    cast(table, TEXT, BinaryType.class::isInstance, (e, to) -> to.translate(e.child()));
    cast(table, BinaryType.class::isInstance, TEXT, (e, to) -> to.translate(e.child()));
    cast(table, TEXT, NUMBER, (e, to) -> kernel("parse_number", e, List.of(), to, ifStrict(e)));
    cast(
        table,
        NUMBER.and(type -> !(type instanceof FloatType)),
        TEXT,
        (e, to) -> {
          Literal plain = new Literal(e.ansiEnabled(), DataTypes.BooleanType);
          return kernel("format_number", e, List.of(plain), to);
        });
    cast(
        table,
        TEXT,
        DATE.or(TIMESTAMP),
        (e, to) -> kernel("text_to_time", e, List.of(zoneOf(e, e.dataType())), to, ifStrict(e)));
    cast(
        table,
        DATE.and(type -> TimePatterns.followJavaTime()),
        TEXT,
        (e, to) -> kernel("format_time", e, List.of(text("y-M-d"), TimeZones.utc()), to));
    cast(
        table,
        TIMESTAMP,
        TEXT,
        (e, to) ->
            kernel(
                "format_time",
                e,
                List.of(text("y-M-d H:m:sF"), zoneOf(e, e.child().dataType())),
                to));
  }

  private static void addTimes(ExpressionTable table) {
    cast(
        table,
        TIMESTAMP,
        DATE,
        (e, to) -> kernel("local_date", e, List.of(zoneOf(e, e.child().dataType())), to));
    cast(
        table,
        DATE.or(LOCAL_TIME),
        TIMESTAMP,
        (e, to) -> kernel("to_instant", e, List.of(zoneOf(e, e.dataType())), to, OVERFLOW));
    cast(
        table,
        INSTANT,
        LOCAL_TIME,
        (e, to) -> kernel("to_local", e, List.of(TimeZones.of(e.zoneId())), to, OVERFLOW));
    cast(table, INSTANT, LongType.class::isInstance, (e, to) -> to.kernel("floor_seconds", e));
    cast(
        table,
        IntegralType.class::isInstance,
        INSTANT,
        (e, to) ->
            kernel("to_micros", e, List.of(integer(DateTimeExpressions.MICROS_PER_SECOND)), to));
  }

  private static void cast(
      ExpressionTable table,
      Predicate<DataType> from,
      Predicate<DataType> target,
      BiFunction<Cast, ExpressionTranslator, io.substrait.proto.Expression> writer) {
    table.when(
        Cast.class, e -> from.test(e.child().dataType()) && target.test(e.dataType()), writer);
  }

  private static io.substrait.proto.Expression kernel(
      String name,
      Cast e,
      List<Literal> parameters,
      ExpressionTranslator to,
      FunctionOption... checks) {
    return to.kernelWithTwin(name, e, List.of(e.child()), parameters, checks);
  }

  /** A cast that needs no zone may have none. */
  private static Literal zoneOf(Cast e, DataType type) {
    return INSTANT.test(type) ? TimeZones.of(e.zoneId()) : TimeZones.utc();
  }

  private static boolean isStrict(Cast e) {
    return !e.evalMode().equals(EvalMode.LEGACY());
  }

  private static FunctionOption[] ifStrict(Cast e) {
    return checks(isStrict(e), DOMAIN);
  }

  private static boolean isNumericCast(DataType from, DataType to) {
    if (from instanceof DecimalType) {
      return to instanceof NumericType && !(to instanceof FloatType);
    }
    if (to instanceof DecimalType) {
      return from instanceof NumericType && !(from instanceof FloatType);
    }
    return NUMBER.test(from) && NUMBER.test(to);
  }

  private static io.substrait.proto.Expression betweenNumbers(Cast e, ExpressionTranslator to) {
    boolean lossless =
        Cast.canUpCast(e.child().dataType(), e.dataType()) || isFloating(e.dataType());
    return to.kernelWithTwin("cast", e, checks(isStrict(e) && !lossless, OVERFLOW));
  }

  /** A cast to CHAR or VARCHAR also pads, or checks the length. */
  private static boolean isPlainText(DataType type) {
    return type instanceof StringType
        && !(type instanceof CharType || type instanceof VarcharType)
        && BatchSchema.isTransparent(type);
  }
}
