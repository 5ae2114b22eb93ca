package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.Conversions;
import dev.colonnade.exchange.BroadcastBlocks;
import dev.colonnade.exchange.ColonnadeBroadcastExchange;
import dev.colonnade.memory.NativeTask;
import dev.colonnade.plan.ColonnadeOperator;
import dev.colonnade.plan.ColonnadeStage;
import dev.colonnade.plan.Partitions;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A nested-loop join whose broadcast's rows may come out alone, though no one task knows which have
 * a match. As in Spark, the streamed side is read once more to find out, and they come last.
 */
record LoneBroadcastRows() implements RelTranslator<BroadcastNestedLoopJoinExec> {
  @Override
  public Map<String, SQLMetric> extraMetrics(BroadcastNestedLoopJoinExec node) {
    return Map.of(ColonnadeStage.JVM_ROWS, ColonnadeStage.newJvmRows(node.sparkContext()));
  }

  @Override
  public Relation translate(BroadcastNestedLoopJoinExec node, NodeContext context) {
    boolean buildsLeft = Joins.isLeft(node.buildSide());
    SparkPlan broadcast = buildsLeft ? node.left() : node.right();
    SparkPlan streamedChild = buildsLeft ? node.right() : node.left();
    SparkPlan streamed =
        Fragments.reading(streamedChild.executeColumnar(), Scala.list(streamedChild.output()));
    List<Attribute> output = Scala.list(node.output());

    Attribute number = NodeContext.newAttribute(DataTypes.LongType, true);
    SparkPlan numbered = numbered(broadcast, number);
    SparkPlan semi =
        join(
            new BroadcastNestedLoopJoinExec(
                numbered, streamed, BuildLeft$.MODULE$, LeftSemi$.MODULE$, node.condition()),
            true);
    RDD<ColumnarBatch> matched = distinctInOnePartition(run(semi, List.of(number), context));

    boolean hasPairs = LeftExistence.unapply(node.joinType()).isEmpty();
    Attribute matchedNumber = NodeContext.newAttribute(DataTypes.LongType, true);
    SparkPlan lone =
        join(
            new ShuffledHashJoinExec(
                Scala.seq(List.of(number)),
                Scala.seq(List.of(matchedNumber)),
                hasPairs ? LeftAnti$.MODULE$ : node.joinType(),
                BuildRight$.MODULE$,
                Option.empty(),
                numbered,
                Fragments.reading(matched, List.of(matchedNumber)),
                false),
            false);
    RDD<ColumnarBatch> rows = run(lone, output, context);
    if (hasPairs) {
      JoinType outer = buildsLeft ? RightOuter$.MODULE$ : LeftOuter$.MODULE$;
      BroadcastNestedLoopJoinExec pairs =
          new BroadcastNestedLoopJoinExec(
              buildsLeft ? broadcast : streamed,
              buildsLeft ? streamed : broadcast,
              node.buildSide(),
              node.joinType() instanceof FullOuter$ ? outer : Inner$.MODULE$,
              node.condition());
      rows = run(join(pairs, buildsLeft), output, context).union(rows);
    }
    return context.readBatches(rows, output);
  }

  private static SparkPlan join(SparkPlan join, boolean buildsLeft) {
    return new ColonnadeOperator(
        join, new JoinTranslator(buildsLeft, OptionalSide.NEITHER), Demand.UNORDERED);
  }

  /** Every task reads a broadcast's rows in the same order. */
  private static SparkPlan numbered(SparkPlan broadcast, Attribute number) {
    BroadcastBlocks blocks = ColonnadeBroadcastExchange.behind(broadcast).orElseThrow().blocks();
    List<Attribute> columns = Scala.list(broadcast.output());
    return Fragments.of(
        Fragments.with(columns, number),
        context ->
            Fragments.numbered(JoinTranslator.read(blocks, columns, context), number, context));
  }

  /** The columns from a pipeline of its own, with nulls for those that the plan lacks. */
  private static RDD<ColumnarBatch> run(
      SparkPlan plan, List<Attribute> columns, NodeContext owner) {
    List<Expression> values =
        columns.stream()
            .map(
                column ->
                    plan.outputSet().contains(column)
                        ? column
                        : new Literal(null, column.dataType()))
            .map(Expression.class::cast)
            .toList();
    SparkPlan root =
        Fragments.of(
            columns,
            context -> {
              Relation input = context.input(plan, AttributeSet.apply(Scala.seq(values)));
              return new Relation(context.project(input, values).rel(), columns);
            });
    SQLMetric jvmRows = Objects.requireNonNull(owner.metrics().get(ColonnadeStage.JVM_ROWS));
    return ColonnadeStage.countingIn(jvmRows, root).executeColumnar();
  }

  /** The numbers travel as a bitmap for each task. */
  private static RDD<ColumnarBatch> distinctInOnePartition(RDD<ColumnarBatch> numbers) {
    BatchSchema schema = new BatchSchema(List.of(DataTypes.LongType));
    RDD<long[]> bitmaps =
        Partitions.map(
            numbers,
            long[].class,
            (index, batches) -> {
              BitSet seen = new BitSet();
              CollectionConverters.asJava(Conversions.toRows(schema, batches))
                  .forEachRemaining(row -> seen.set(Math.toIntExact(row.getLong(0))));
              return Iterator.single(seen.toLongArray());
            });
    return Partitions.map(
        bitmaps.repartition(1, null),
        ColumnarBatch.class,
        (index, parts) -> {
          BitSet all = new BitSet();
          CollectionConverters.asJava(parts).forEachRemaining(part -> all.or(BitSet.valueOf(part)));
          Stream<InternalRow> rows =
              all.stream().mapToObj(bit -> new GenericInternalRow(new Object[] {(long) bit}));
          return Conversions.toBatches(
              NativeTask.current(), schema, CollectionConverters.asScala(rows.iterator()));
        });
  }
}
