package dev.colonnade.substrait;

import dev.colonnade.Scala;
import io.substrait.proto.FilterRel;
import io.substrait.proto.ProjectRel;
import io.substrait.proto.ReadRel;
import io.substrait.proto.Rel;
import io.substrait.proto.RelCommon;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What a {@link RelTranslator} writes one node with. A node may become several rels. */
public final class NodeContext {
  private final PipelineBuilder pipeline;
  private final int index;
  private final String name;
  private final Map<String, SQLMetric> metrics;
  private final Demand demand;
  private final AttributeSet required;

  NodeContext(
      PipelineBuilder pipeline,
      int index,
      String name,
      Map<String, SQLMetric> metrics,
      Demand demand,
      AttributeSet required) {
    this.pipeline = pipeline;
    this.index = index;
    this.name = name;
    this.metrics = metrics;
    this.demand = demand;
    this.required = required;
  }

  /** A column that exists only inside a pipeline. */
  public static Attribute newAttribute(DataType type, boolean nullable) {
    return new AttributeReference(
        "_", type, nullable, Metadata.empty(), NamedExpression.newExprId(), Scala.seq(List.of()));
  }

  public Demand demand() {
    return demand;
  }

  /** The part of the node's output that its parent reads. */
  public AttributeSet required() {
    return required;
  }

  public Map<String, SQLMetric> metrics() {
    return metrics;
  }

  public Functions functions() {
    return pipeline.functions();
  }

  public ExpressionTranslator expressions(List<Attribute> input) {
    return new ExpressionTranslator(functions(), input);
  }

  /** Every rel needs this: its alias ties the rel's metrics and memory to the node. */
  public RelCommon.Builder common() {
    return RelCommon.newBuilder().setHint(RelCommon.Hint.newBuilder().setAlias(index + " " + name));
  }

  /** The same, for a rel that puts out only these of its columns. */
  public RelCommon.Builder common(List<Integer> emitted) {
    return common().setEmit(RelCommon.Emit.newBuilder().addAllOutputMapping(emitted));
  }

  public Relation input(SparkPlan child) {
    return input(child, child.outputSet());
  }

  /** It has at least the {@code needed} columns, in any order. */
  public Relation input(SparkPlan child, AttributeSet needed) {
    return pipeline.translate(index, child, needed);
  }

  /** Reads an object that each task makes for itself. {@code kind} tells the engine what it is. */
  public ReadRel.Builder read(String kind, PipelineSpec.Input input, List<Attribute> columns) {
    return ReadRel.newBuilder()
        .setCommon(common())
        .setBaseSchema(Types.schema(columns))
        .setNamedTable(
            ReadRel.NamedTable.newBuilder()
                .addNames(kind)
                .addNames(Integer.toString(addInput(input))));
  }

  /** Reads the one element that each partition of {@code sources} has. */
  public ReadRel.Builder read(String kind, RDD<?> sources, List<Attribute> columns) {
    int position = pipeline.addPartitionedInput(sources);
    return read(kind, partition -> partition.iterators().get(position).next(), columns);
  }

  /** Reads partitions of native batches. */
  public Relation readBatches(RDD<ColumnarBatch> batches, List<Attribute> columns) {
    return PipelineBuilder.readBatches(this, pipeline.addPartitionedInput(batches), columns);
  }

  /** Returns the number by which the engine asks its host for the input. */
  public int addInput(PipelineSpec.Input input) {
    return pipeline.addInput(input);
  }

  /**
   * Exactly these columns, in order. One that has no name gets a new attribute. As in Spark's
   * projections, their common subexpressions are computed first, for every row.
   */
  public Relation project(Relation input, List<? extends Expression> columns) {
    return project(input, columns, columns);
  }

  /** The same, where Spark evaluates each column by itself. */
  public Relation projectApart(Relation input, List<? extends Expression> columns) {
    return project(input, columns, List.of());
  }

  /** The same, where Spark looks for common subexpressions only among {@code sharing}. */
  public Relation project(
      Relation input, List<? extends Expression> columns, List<? extends Expression> sharing) {
    List<Attribute> output = columns.stream().map(NodeContext::attributeFor).toList();
    List<Expression> values = withoutAliases(columns);
    List<Expression> scope = withoutAliases(sharing);
    boolean sharesAll = scope.equals(values);
    while (true) {
      List<Expression> shared = CommonSubexpressions.innermost(scope);
      if (shared.isEmpty() && !sharesAll) {
        shared = CommonSubexpressions.innermostHarmless(values);
      }
      if (shared.isEmpty()) {
        return compute(input, values, output);
      }
      List<Attribute> sharedColumns = shared.stream().map(NodeContext::attributeFor).toList();
      input =
          compute(
              input,
              Stream.concat(input.output().stream(), shared.stream()).toList(),
              Stream.concat(input.output().stream(), sharedColumns.stream()).toList());
      values = CommonSubexpressions.replace(values, shared, sharedColumns);
      scope = CommonSubexpressions.replace(scope, shared, sharedColumns);
    }
  }

  /** Spark would take an alias for a common subexpression of its own. */
  public static List<Expression> withoutAliases(List<? extends Expression> columns) {
    return columns.stream()
        .map(column -> column instanceof Alias alias ? alias.child() : column)
        .toList();
  }

  private static Attribute attributeFor(Expression column) {
    return column instanceof NamedExpression named
        ? named.toAttribute()
        : newAttribute(column.dataType(), column.nullable());
  }

  private Relation compute(Relation input, List<Expression> columns, List<Attribute> output) {
    ExpressionTranslator translator = expressions(input.output());
    ProjectRel.Builder project = ProjectRel.newBuilder().setInput(input.rel());
    List<Integer> emitted = new ArrayList<>();

    for (Expression column : columns) {
      if (column instanceof Attribute attribute) {
        emitted.add(input.column(attribute));
      } else {
        emitted.add(input.output().size() + project.getExpressionsCount());
        project.addExpressions(translator.translate(column));
      }
    }
    boolean unchanged = emitted.equals(IntStream.range(0, input.output().size()).boxed().toList());
    // Kept at the top of a node even so, since it counts the node's rows.
    if (unchanged && metrics.isEmpty()) {
      return new Relation(input.rel(), output);
    }
    return new Relation(
        Rel.newBuilder().setProject(project.setCommon(common(emitted))).build(), output);
  }

  /**
   * Keeps the rows that pass each condition in turn, and of their columns the {@code kept} ones.
   */
  public Relation filter(Relation input, List<Expression> conditions, AttributeSet kept) {
    List<Attribute> output = input.output().stream().filter(kept::contains).toList();
    FilterRel.Builder filter =
        FilterRel.newBuilder()
            .setCommon(common(output.stream().map(input::column).toList()))
            .setInput(input.rel())
            .setCondition(expressions(input.output()).conjunction(conditions));
    return new Relation(Rel.newBuilder().setFilter(filter).build(), output);
  }
}
