package dev.colonnade.planner;

import static dev.colonnade.substrait.Functions.option;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import io.substrait.proto.FunctionOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileBase;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileDisc;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType$;
import scala.Option;

/** The functions that collect or sketch their values, each in the buffer that Spark gives it. */
final class CollectingFunctions {
  /** A decimal of this many digits comes back from a double unchanged. */
  private static final int MAX_DOUBLE_DIGITS = 15;

  /**
   * Each is a column, and a batch of new groups can't spill. These suffice for an error of 3.3%.
   */
  private static final int MAX_SKETCH_WORDS = 128;

  private static final int REGISTERS_PER_WORD = 10;
  private static final long SKETCH_SEED = 42;

  private CollectingFunctions() {}

  /** Why the engine can't compute one of these functions. Nothing for any other. */
  static Optional<String> refusal(AggregateFunction function) {
    return isNative(function)
        ? Optional.empty()
        : Optional.of(
            "%s of %s has no native form with these arguments"
                .formatted(function.prettyName(), function.children().head().dataType().sql()));
  }

  private static boolean isNative(AggregateFunction function) {
    if (function instanceof CollectList list) {
      // An untyped null is wider in an array than in the engine.
      return !(UserDefinedType$.MODULE$.sqlType(list.child().dataType()) instanceof NullType);
    } else if (function instanceof CollectSet set) {
      return isHashedLikeScala(set.child());
    } else if (function instanceof PercentileBase percentile) {
      DataType type = percentile.child().dataType();
      return hasAtMostDigits(type, Decimal.MAX_LONG_DIGITS())
          && !(type instanceof AnsiIntervalType)
          && percentile.frequencyExpression().equals(new Literal(1L, LongType))
          && !(percentile instanceof PercentileDisc discrete && discrete.legacyCalculation());
    } else if (function instanceof ApproximatePercentile percentile) {
      // A NaN passes Spark's analysis, and fails when its summary is asked for it.
      return hasAtMostDigits(percentile.child().dataType(), MAX_DOUBLE_DIGITS)
          && Arrays.stream(percentages(percentile.percentageExpression())).noneMatch(Double::isNaN);
    } else if (function instanceof HyperLogLogPlusPlus sketch) {
      // The value is evaluated for its hash and for its nulls.
      return BatchSchema.isTransparent(sketch.child().dataType())
          && sketch.child().deterministic()
          && sketch.aggBufferAttributes().size() <= MAX_SKETCH_WORDS;
    }
    return true;
  }

  private static boolean hasAtMostDigits(DataType type, int digits) {
    return !(type instanceof DecimalType decimal) || decimal.precision() <= digits;
  }

  /** Whether the engine knows which values Scala's set takes for equal, and in what order. */
  private static boolean isHashedLikeScala(Expression value) {
    DataType type = value.dataType();
    if (type instanceof FractionalType && !(type instanceof DecimalType)) {
      // A NaN equals only its own box, and a column's values each get a new one.
      return value instanceof Attribute;
    }
    return !type.existsRecursively(
        part ->
            part instanceof FractionalType
                || part instanceof BinaryType
                || !(part instanceof StructType
                    || part instanceof ArrayType
                    || BatchSchema.isTransparent(part)));
  }

  /** The buffer has the bytes of a struct of the result. */
  static AggregateBuffer collect(String name, AggregateUse use) {
    StructType buffer = new StructType().add("elements", use.function().dataType(), false);
    Attribute state = primitive(name, use, buffer, List.of());
    return new AggregateBuffer(List.of(state), null, new GetStructField(state, 0, Option.empty()));
  }

  static AggregateBuffer percentile(String name, AggregateUse use) {
    PercentileBase function = (PercentileBase) use.function();
    return percentiles(
        name,
        use,
        function.percentageExpression(),
        DoubleType,
        option("descending", Boolean.toString(function.reverse())));
  }

  static AggregateBuffer approximatePercentile(AggregateUse use) {
    ApproximatePercentile function = (ApproximatePercentile) use.function();
    return percentiles(
        "quantile_sketch",
        use,
        function.percentageExpression(),
        function.child().dataType(),
        option("accuracy", function.accuracyExpression().eval(null).toString()));
  }

  /** The estimate needs Spark's tables of biases, so the JVM makes it, once for each group. */
  static AggregateBuffer approximateDistinctCount(AggregateUse use) {
    HyperLogLogPlusPlus function = (HyperLogLogPlusPlus) use.function();
    boolean merges = AggregateFunctions.merges(use.call());
    Expression hash =
        new If(
            new IsNull(use.value()),
            new Literal(null, LongType),
            new XxHash64(Scala.seq(List.of(use.value())), SKETCH_SEED));
    List<DataType> types = use.bufferTypes();
    int indexBits =
        Integer.numberOfTrailingZeros(Integer.highestOneBit(types.size() * REGISTERS_PER_WORD));
    List<Attribute> words =
        use.primitives()
            .add(
                new Primitives.Call(
                    "distinct_count_sketch",
                    merges,
                    merges ? use.input() : List.of(use.filtered(hash)),
                    types,
                    null,
                    List.of(option("index_bits", Integer.toString(indexBits)))));
    Expression estimate =
        new Invoke(
            Literal.fromObject(function.hllppHelper()),
            "query",
            LongType,
            Scala.seq(
                List.of(
                    CreateStruct.apply(Scala.<Expression>seq(words)), new Literal(0, IntegerType))),
            Scala.seq(List.of()),
            /* propagateNull= */ false,
            /* returnNullable= */ false,
            /* isDeterministic= */ true);
    return new AggregateBuffer(words, null, estimate);
  }

  /** The engine's result is always an array. Where it gives the buffer, nothing looks into it. */
  private static AggregateBuffer percentiles(
      String name, AggregateUse use, Expression percentage, DataType type, FunctionOption setting) {
    String bits =
        Arrays.stream(percentages(percentage))
            .mapToObj(each -> Double.doubleToLongBits(each) + ",")
            .collect(Collectors.joining());
    Attribute state =
        primitive(
            name, use, new ArrayType(type, false), List.of(setting, option("percentages", bits)));
    Expression first = new GetArrayItem(state, new Literal(0, IntegerType), false);
    return new AggregateBuffer(
        List.of(state), null, percentage.dataType() instanceof ArrayType ? state : first);
  }

  private static Attribute primitive(
      String name, AggregateUse use, DataType stateType, List<FunctionOption> settings) {
    boolean merges = AggregateFunctions.merges(use.call());
    boolean givesResult =
        use.call().mode() instanceof Final$ || use.call().mode() instanceof Complete$;
    int valueType = BatchSchema.columnType(use.value().dataType()).orElseThrow().code();
    List<FunctionOption> options = new ArrayList<>(settings);
    options.add(option("value_type", Integer.toString(valueType)));
    options.add(option("gives_result", Boolean.toString(givesResult)));
    List<? extends Expression> arguments =
        merges ? use.input() : List.of(use.filtered(use.value()));
    return use.primitives()
        .add(new Primitives.Call(name, merges, arguments, List.of(stateType), null, options))
        .get(0);
  }

  private static double[] percentages(Expression percentage) {
    Object value = percentage.eval(null);
    return value instanceof ArrayData array ? array.toDoubleArray() : new double[] {(Double) value};
  }
}
