package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.Settings;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.keyfilter.KeyFilterJoins;
import dev.colonnade.plan.ColonnadeOperator;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.RelTranslator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import scala.jdk.javaapi.OptionConverters;

/**
 * Converts one plan, from the top down, after Spark has put in its own transitions. Each operator
 * that stays Spark's is tagged with the reason. Converting a converted plan changes nothing.
 */
public final class Planner {
  private final Settings settings;
  private final boolean shufflesOnly;

  /**
   * @param shufflesOnly for the shuffle manager without the plugin
   */
  Planner(Settings settings, boolean shufflesOnly) {
    this.settings = settings;
    this.shufflesOnly = shufflesOnly;
  }

  /** What an operator that works row by row asks of its input. */
  public static Demand inputDemand(SparkPlan node, Demand demand) {
    // A seeded rand() or an increasing id gives each row a value by its position.
    return node.expressions().forall(Expression::deterministic)
        ? demand.passedDown()
        : Demand.ORDERED;
  }

  /** The node, run natively over its children, which are converted for {@code inputDemand}. */
  public <T extends SparkPlan> Conversion operator(
      T node, RelTranslator<? super T> translator, Demand demand, Demand inputDemand) {
    // A run of light operators is judged once, from its top.
    return over(
        node,
        translator,
        demand,
        child ->
            ConversionCosts.isLight(node)
                ? Transitions.toPipeline(convert(child, inputDemand))
                : pipelineInput(child, inputDemand));
  }

  /** The same for a node that regroups its children's partitions, so that their pipelines end. */
  <T extends SparkPlan> Conversion operatorOverPartitions(
      T node, RelTranslator<? super T> translator, Demand demand) {
    return over(node, translator, demand, child -> batchInput(child, demand.passedDown()));
  }

  private static <T extends SparkPlan> Conversion over(
      T node,
      RelTranslator<? super T> translator,
      Demand demand,
      UnaryOperator<SparkPlan> convertChild) {
    @SuppressWarnings("unchecked") // A copy has the class of its original.
    T overInputs =
        (T)
            node.withNewChildren(
                Scala.seq(Scala.list(node.children()).stream().map(convertChild).toList()));
    return new Conversion.Native(new ColonnadeOperator(overInputs, translator, demand));
  }

  /** Converts a child for a {@link ColonnadeOperator}. */
  public SparkPlan pipelineInput(SparkPlan child, Demand demand) {
    return Transitions.toPipeline(ifItPays(convert(child, demand), false));
  }

  /** Converts a child for a node of ours that calls its {@code executeColumnar}. */
  public SparkPlan batchInput(SparkPlan child, Demand demand) {
    return Transitions.endPipeline(pipelineInput(child, demand));
  }

  boolean weighsCosts() {
    return !shufflesOnly && !settings.disables(ConversionCosts.NAME);
  }

  SparkPlan convertRoot(SparkPlan root) {
    SparkPlan converted =
        convert(shufflesOnly ? root : DeferredProjections.apply(root), Demand.ORDERED);
    // AQE takes a stage's root for its exchange. Ours serve rows as well as batches.
    if (converted instanceof Exchange) {
      return converted;
    }
    return root.supportsRowBased() ? toRows(converted) : toColumns(converted);
  }

  /** The result yields rows or batches, whichever comes naturally. Its parent adapts it. */
  private SparkPlan convert(SparkPlan node, Demand demand) {
    if (node instanceof ColumnarToRowExec || node instanceof RowToColumnarExec) {
      return convert(node.children().head(), demand);
    }
    if (Transitions.isOurs(node) || Transitions.isNative(node)) {
      return node;
    }
    Conversion conversion = tryToConvert(node, demand);
    // It only saves work, and Spark would probe a broadcast by the keys of the join that made it.
    if (conversion instanceof Conversion.Refused && KeyFilterJoins.isOne(node)) {
      return convert(node.children().head(), demand);
    }
    if (InputFiles.areAskedBy(node)
        && !(conversion instanceof Conversion.Native converted
            && InputFiles.stayInStep(converted.plan()))) {
      return keepStageInSpark(node);
    }
    if (conversion instanceof Conversion.Native converted) {
      converted.plan().copyTagsFrom(node);
      return converted.plan();
    }
    SparkPlan kept = keepInSpark(node, demand);
    if (!shufflesOnly || node instanceof ShuffleExchangeExec) {
      Fallbacks.record(kept, ((Conversion.Refused) conversion).reason());
    }
    return kept;
  }

  private <T extends SparkPlan> Conversion tryToConvert(T node, Demand demand) {
    Optional<OperatorConverter<T>> converter =
        OperatorTable.converterFor(node)
            .filter(any -> !shufflesOnly || node instanceof ShuffleExchangeExec);
    if (converter.isEmpty()) {
      return new Conversion.Refused("it has no native form");
    }
    Optional<String> reason = disabledPart(node).or(() -> unsupportedType(node));
    return reason.isPresent()
        ? new Conversion.Refused(reason.get())
        : converter.get().convert(node, demand, this);
  }

  private SparkPlan keepInSpark(SparkPlan node, Demand demand) {
    Demand inputDemand = SparkOperators.inputDemand(node, demand);
    List<SparkPlan> inputs = new ArrayList<>();
    for (SparkPlan child : Scala.list(node.children())) {
      SparkPlan converted = convert(child, inputDemand);
      // Spark's columnar union concatenates partitions even where it claims to zip them.
      boolean readsColumns =
          node.supportsColumnar() && child.supportsColumnar() && !(node instanceof UnionExec);
      inputs.add(readsColumns ? toColumns(converted) : toRows(converted));
    }
    return node.withNewChildren(Scala.seq(inputs));
  }

  private SparkPlan keepStageInSpark(SparkPlan node) {
    if (node instanceof Exchange || Transitions.isNative(node)) {
      return convert(node, Demand.ORDERED);
    } else if (node instanceof ColumnarToRowExec || KeyFilterJoins.isOne(node)) {
      return keepStageInSpark(node.children().head());
    }
    SparkPlan kept = node.mapChildren(child -> Transitions.toRows(keepStageInSpark(child)));
    Fallbacks.record(kept, InputFiles.REASON);
    return kept;
  }

  private SparkPlan toRows(SparkPlan converted) {
    return Transitions.toRows(ifItPays(converted, true));
  }

  private SparkPlan ifItPays(SparkPlan converted, boolean yieldsRows) {
    boolean loses =
        converted instanceof ColonnadeOperator node
            && ConversionCosts.isFused(node.original())
            && weighsCosts()
            && ConversionCosts.favorSpark(converted, yieldsRows);
    return loses ? Transitions.backToSpark(converted) : converted;
  }

  private static SparkPlan toColumns(SparkPlan plan) {
    return plan.supportsColumnar() ? Transitions.endPipeline(plan) : new RowToColumnarExec(plan);
  }

  /** A disabled scalar function costs no operator, since the JVM evaluates it. */
  private Optional<String> disabledPart(SparkPlan node) {
    Optional<String> name =
        settings.disables(node)
            ? Optional.of("it")
            : Scala.list(node.expressions()).stream()
                .flatMap(
                    tree ->
                        OptionConverters.toJava(
                            tree.find(e -> e instanceof AggregateFunction && settings.disables(e)))
                            .stream())
                .map(Expression::prettyName)
                .findFirst();
    return name.map(part -> Settings.DISABLE + " names " + part);
  }

  private static Optional<String> unsupportedType(SparkPlan node) {
    return Stream.concat(Stream.of(node), Scala.list(node.children()).stream())
        .flatMap(plan -> Scala.list(plan.output()).stream())
        .filter(column -> BatchSchema.columnType(column.dataType()).isEmpty())
        .map(
            column ->
                "the engine can't hold %s, of type %s"
                    .formatted(column.name(), column.dataType().simpleString()))
        .findFirst();
  }
}
