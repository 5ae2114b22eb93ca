package dev.colonnade.plan;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.OperatorMetrics;
import dev.colonnade.substrait.PipelineNode;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.json4s.JValue;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * One of Spark's operators, run natively as part of a {@link ColonnadeStage}.
 *
 * <p>It holds Spark's own node, over the converted children, and takes its arguments, properties
 * and identity from it. So Spark's rules rewrite its subqueries, and two plans that Spark tells
 * apart are never taken for each other.
 */
public final class ColonnadeOperator extends SparkPlan implements PipelineNode {
  private static final long serialVersionUID = 1L;

  private final SparkPlan original;
  private final RelTranslator<SparkPlan> translator;
  private final Demand demand;

  /**
   * Not under the node's monitor: Spark holds that while it waits for subqueries, which read it.
   */
  private final AtomicReference<@Nullable Map<String, SQLMetric>> metrics = new AtomicReference<>();

  @SuppressWarnings("unchecked") // Every copy of the original has its class.
  public <T extends SparkPlan> ColonnadeOperator(
      T original, RelTranslator<? super T> translator, Demand demand) {
    this.original = original;
    this.translator = (RelTranslator<SparkPlan>) translator;
    this.demand = demand;
    copyTagsFrom(original);
  }

  public SparkPlan original() {
    return original;
  }

  @Override
  public Demand demand() {
    return demand;
  }

  @Override
  public Relation translate(NodeContext context) {
    waitForSubqueries();
    return translator.translate(original, context);
  }

  @Override
  public Map<String, SQLMetric> metricsByName() {
    if (metrics.get() == null) {
      Map<String, SQLMetric> made = new HashMap<>(translator.extraMetrics(original));
      made.putAll(OperatorMetrics.create(sparkContext(), translator.spills()));
      metrics.compareAndSet(null, made);
    }
    return Objects.requireNonNull(metrics.get());
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(metricsByName());
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return new ColonnadeStage(this).execute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return new ColonnadeStage(this).executeColumnar();
  }

  @Override
  public String nodeName() {
    return "Colonnade" + original.nodeName();
  }

  @Override
  public String simpleString(int maxFields) {
    // Spark's mark for a node that seems to lack an input stays in front.
    String text = original.simpleString(maxFields);
    return text.startsWith("!") ? "!Colonnade" + text.substring(1) : "Colonnade" + text;
  }

  @Override
  public scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return original.jsonFields();
  }

  @Override
  public Seq<Attribute> output() {
    return original.output();
  }

  @Override
  public AttributeSet producedAttributes() {
    return original.producedAttributes();
  }

  @Override
  public Partitioning outputPartitioning() {
    return original.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return demand.ordered() ? original.outputOrdering() : Scala.seq(List.of());
  }

  @Override
  public Seq<SparkPlan> children() {
    return original.children();
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return around(original.withNewChildren(children));
  }

  @Override
  public SparkPlan makeCopy(Object[] arguments) {
    return around(original.makeCopy(arguments));
  }

  @Override
  public SparkPlan clone() {
    return around(original.clone());
  }

  @Override
  public SparkPlan doCanonicalize() {
    return around(original.canonicalized());
  }

  @Override
  public int productArity() {
    return original.productArity();
  }

  @Override
  public Object productElement(int index) {
    return original.productElement(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ColonnadeOperator;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ColonnadeOperator node
        && original.equals(node.original)
        && demand.equals(node.demand);
  }

  @Override
  public int hashCode() {
    return original.hashCode();
  }

  private ColonnadeOperator around(SparkPlan copy) {
    return new ColonnadeOperator(copy, translator, demand);
  }
}
