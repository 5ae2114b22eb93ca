package dev.colonnade.planner;

import static org.apache.spark.sql.types.DataTypes.DoubleType;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitXorAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Collect;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Corr;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.CovPopulation;
import org.apache.spark.sql.catalyst.expressions.aggregate.CovSample;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.Kurtosis;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.MinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasCovar;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasKurtosis;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasSkewness;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasStddev;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasVariance;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileDisc;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrIntercept;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrR2;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrReplacement;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrSXY;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrSlope;
import org.apache.spark.sql.catalyst.expressions.aggregate.Skewness;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevPop;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevSamp;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.VariancePop;
import org.apache.spark.sql.catalyst.expressions.aggregate.VarianceSamp;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** Spark's aggregate functions that the engine has, and how each is made of its primitives. */
final class AggregateFunctions {
  private static final Map<Class<?>, Function<AggregateUse, AggregateBuffer>> BUILDERS =
      Map.ofEntries(
          Map.entry(Count.class, AggregateUse::count),
          Map.entry(Sum.class, AggregateUse::sum),
          Map.entry(Average.class, AggregateUse::average),
          Map.entry(Min.class, use -> use.sameLayout("min")),
          Map.entry(Max.class, use -> use.sameLayout("max")),
          Map.entry(BitAndAgg.class, use -> use.sameLayout("bit_and")),
          Map.entry(BitOrAgg.class, use -> use.sameLayout("bit_or")),
          Map.entry(BitXorAgg.class, use -> use.sameLayout("bit_xor")),
          Map.entry(StddevPop.class, use -> use.sameLayout("moments")),
          Map.entry(StddevSamp.class, use -> use.sameLayout("moments")),
          Map.entry(VariancePop.class, use -> use.sameLayout("moments")),
          Map.entry(VarianceSamp.class, use -> use.sameLayout("moments")),
          Map.entry(RegrReplacement.class, use -> use.sameLayout("moments")),
          Map.entry(PandasStddev.class, use -> use.sameLayout("moments")),
          Map.entry(PandasVariance.class, use -> use.sameLayout("moments")),
          Map.entry(Skewness.class, use -> use.sameLayout("third_moments")),
          Map.entry(PandasSkewness.class, use -> use.sameLayout("third_moments")),
          Map.entry(Kurtosis.class, use -> use.sameLayout("fourth_moments")),
          Map.entry(PandasKurtosis.class, use -> use.sameLayout("fourth_moments")),
          Map.entry(CovPopulation.class, use -> use.sameLayout("covariance")),
          Map.entry(CovSample.class, use -> use.sameLayout("covariance")),
          Map.entry(PandasCovar.class, use -> use.sameLayout("covariance")),
          Map.entry(RegrSXY.class, use -> use.sameLayout("covariance")),
          Map.entry(Corr.class, use -> use.sameLayout("correlation")),
          Map.entry(RegrR2.class, use -> use.sameLayout("correlation")),
          Map.entry(RegrSlope.class, AggregateUse::regression),
          Map.entry(RegrIntercept.class, AggregateUse::regression),
          Map.entry(MinBy.class, use -> use.sameLayout("min_by")),
          Map.entry(MaxBy.class, use -> use.sameLayout("max_by")),
          Map.entry(BloomFilterAggregate.class, AggregateUse::bloomFilter),
          Map.entry(CollectList.class, use -> CollectingFunctions.collect("collect_list", use)),
          Map.entry(CollectSet.class, use -> CollectingFunctions.collect("collect_set", use)),
          Map.entry(Percentile.class, use -> CollectingFunctions.percentile("percentile", use)),
          Map.entry(
              PercentileDisc.class,
              use -> CollectingFunctions.percentile("discrete_percentile", use)),
          Map.entry(ApproximatePercentile.class, CollectingFunctions::approximatePercentile),
          Map.entry(HyperLogLogPlusPlus.class, CollectingFunctions::approximateDistinctCount),
          Map.entry(First.class, use -> use.pick("first", ((First) use.function()).ignoreNulls())),
          Map.entry(Last.class, use -> use.pick("last", ((Last) use.function()).ignoreNulls())));

  private AggregateFunctions() {}

  /** For a function that isn't refused. */
  static AggregateBuffer bufferOf(AggregateUse use) {
    return Optional.ofNullable(BUILDERS.get(use.function().getClass())).orElseThrow().apply(use);
  }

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
    Optional<String> unsuited = CollectingFunctions.refusal(function);
    if (unsuited.isPresent()) {
      return unsuited;
    }
    List<Expression> arguments = Scala.list(function.children());
    if (!merges(call)) {
      Optional<Expression> failing =
          lazyArguments(function).stream().filter(Sorts::mayFail).findFirst();
      if (failing.isPresent()) {
        return Optional.of(
            "%s may fail, and Spark evaluates it only for some rows".formatted(failing.get()));
      }
    }
    if (function instanceof MaxMinBy by && !BatchSchema.isTransparent(by.right().dataType())) {
      return Optional.of("the engine can't order values of type " + by.right().dataType().sql());
    }
    return arguments.stream()
        .map(Expression::dataType)
        .filter(type -> !accepts(function, type))
        .map(type -> "%s of %s has no native form".formatted(function.prettyName(), type.sql()))
        .findFirst();
  }

  /** As Spark's optimizer judges when it keeps a sort below an aggregation. */
  static boolean dependsOnOrder(AggregateFunction function) {
    return function instanceof First
        || function instanceof Last
        || function instanceof MaxMinBy
        || function instanceof Collect
        || function instanceof ApproximatePercentile
        || (roundsByOrder(function)
            && !(function.children().head().dataType() instanceof IntegralType));
  }

  /** Whether it adds doubles. */
  static boolean roundsByOrder(AggregateFunction function) {
    return !(function instanceof Min
            || function instanceof Max
            || function instanceof First
            || function instanceof Last
            || function instanceof MaxMinBy)
        && function.aggBufferAttributes().head().dataType().equals(DoubleType);
  }

  /** Those that Spark evaluates only for a row that it keeps, or only if the other isn't null. */
  private static List<Expression> lazyArguments(AggregateFunction function) {
    List<Expression> arguments = Scala.list(function.children());
    if (function instanceof First || function instanceof MaxMinBy) {
      return arguments.subList(0, 1);
    }
    boolean takesPairs = arguments.size() == 2 && roundsByOrder(function);
    int first = function instanceof RegrSlope || function instanceof RegrIntercept ? 1 : 0;
    return takesPairs && arguments.get(first).nullable()
        ? List.of(arguments.get(1 - first))
        : List.of();
  }

  private static boolean accepts(AggregateFunction function, DataType type) {
    if (function instanceof BloomFilterAggregate) {
      return type instanceof IntegralType;
    }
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
  static Add additionOf(DeclarativeAggregate function) {
    return (Add) function.mergeExpressions().head().find(Add.class::isInstance).get();
  }
}
