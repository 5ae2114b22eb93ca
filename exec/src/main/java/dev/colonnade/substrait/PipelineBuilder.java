package dev.colonnade.substrait;

import dev.colonnade.Scala;
import dev.colonnade.Settings;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.NativeBatch;
import io.substrait.proto.Plan;
import io.substrait.proto.PlanRel;
import io.substrait.proto.Rel;
import io.substrait.proto.RelRoot;
import io.substrait.proto.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.Iterator;

/** Writes one pipeline: its Substrait plan, and the things that the plan refers to by number. */
public final class PipelineBuilder {
  private static final Version SUBSTRAIT_VERSION =
      Version.newBuilder().setMinorNumber(89).setProducer("colonnade").build();

  /** Each operator pulls the next, so a longer run is cut where the JVM can check its stack. */
  private static final int MAX_DEPTH = 64;

  private final Functions functions;
  private final List<RDD<?>> partitionedInputs = new ArrayList<>();
  private final List<PipelineSpec.Input> inputs = new ArrayList<>();
  private final List<PipelineSpec.Node> nodes = new ArrayList<>();

  public PipelineBuilder(Settings settings) {
    functions = new Functions(settings);
  }

  /** For the run of {@link PipelineNode}s from {@code root} down. */
  public PipelineSpec build(SparkPlan root, SQLMetric jvmRows) {
    NodeContext context = addNode(-1, "output", Map.of(), Demand.ORDERED, root.outputSet());
    return finish(context.project(context.input(root), Scala.list(root.output())), jvmRows);
  }

  /** For a pipeline whose one partitioned input is batches of {@code input}. */
  public PipelineSpec buildOver(
      List<Attribute> input, BiFunction<Relation, NodeContext, Relation> steps, SQLMetric jvmRows) {
    NodeContext context =
        addNode(-1, "projection", Map.of(), Demand.ORDERED, AttributeSet.apply(Scala.seq(input)));
    return finish(steps.apply(readBatches(context, 0, input), context), jvmRows);
  }

  /** Those that the last pipeline zips, in the order that it expects their iterators. */
  public List<RDD<?>> partitionedInputs() {
    return partitionedInputs;
  }

  Functions functions() {
    return functions;
  }

  Relation translate(int parent, SparkPlan plan, AttributeSet required) {
    if (plan instanceof PipelineNode node && depthOf(parent) < MAX_DEPTH) {
      return node.translate(
          addNode(parent, plan.nodeName(), node.metricsByName(), node.demand(), required));
    }
    NodeContext context = addNode(parent, "input", Map.of(), Demand.ORDERED, required);
    return CacheReads.translate(plan, context)
        .orElseGet(() -> context.readBatches(plan.executeColumnar(), Scala.list(plan.output())));
  }

  private int depthOf(int node) {
    return node < 0 ? 0 : 1 + depthOf(nodes.get(node).parent());
  }

  int addPartitionedInput(RDD<?> input) {
    partitionedInputs.add(input);
    return partitionedInputs.size() - 1;
  }

  int addInput(PipelineSpec.Input input) {
    inputs.add(input);
    return inputs.size() - 1;
  }

  private NodeContext addNode(
      int parent,
      String name,
      Map<String, SQLMetric> metrics,
      Demand demand,
      AttributeSet required) {
    nodes.add(new PipelineSpec.Node(parent, metrics));
    return new NodeContext(this, nodes.size() - 1, name, metrics, demand, required);
  }

  static Relation readBatches(NodeContext context, int position, List<Attribute> columns) {
    PipelineSpec.Input input = partition -> pointers(partition.iterators().get(position));
    return new Relation(
        Rel.newBuilder().setRead(context.read("batches", input, columns)).build(), columns);
  }

  /** Each batch stays open until the next is asked for, and the engine has shared it by then. */
  private static LongSupplier pointers(Iterator<?> batches) {
    return () ->
        batches.hasNext()
            ? ((NativeBatch) batches.next()).handle().call(LongUnaryOperator.identity())
            : 0;
  }

  private PipelineSpec finish(Relation root, SQLMetric jvmRows) {
    RelRoot.Builder relation =
        RelRoot.newBuilder().setInput(root.rel()).addAllNames(Types.names(root.output()));
    Plan.Builder plan =
        Plan.newBuilder()
            .setVersion(SUBSTRAIT_VERSION)
            .addRelations(PlanRel.newBuilder().setRoot(relation));
    functions.declareIn(plan);
    return new PipelineSpec(
        plan.build().toByteArray(),
        BatchSchema.of(Scala.<Attribute>seq(root.output())),
        inputs,
        functions.jvmExpressions(),
        nodes,
        jvmRows);
  }
}
