package dev.colonnade.planner;

import com.google.protobuf.Any;
import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.exchange.BroadcastBlocks;
import dev.colonnade.exchange.ColonnadeBroadcastExchange;
import dev.colonnade.substrait.ColumnPositions;
import dev.colonnade.substrait.ExpressionTranslator;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import io.substrait.proto.AdvancedExtension;
import io.substrait.proto.ComparisonJoinKey;
import io.substrait.proto.ComparisonJoinKey.SimpleComparisonType;
import io.substrait.proto.HashJoinRel;
import io.substrait.proto.Rel;
import io.substrait.proto.RelCommon;
import io.substrait.proto.RelCommon.Hint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Writes any of Spark's joins as a hash join. */
record JoinTranslator(boolean buildsLeft, OptionalSide optional)
    implements RelTranslator<SparkPlan> {
  private static final AdvancedExtension KEEP_PROBE_ORDER =
      AdvancedExtension.newBuilder()
          .setEnhancement(Any.newBuilder().setTypeUrl("colonnade/KeepProbeOrder"))
          .build();

  /** An input whose keys are all columns. */
  private record Side(Relation relation, List<Integer> keys, @Nullable BroadcastBlocks broadcast) {}

  static Optional<HashJoinRel.JoinType> typeOf(JoinType type) {
    if (type instanceof InnerLike) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_INNER);
    } else if (type instanceof LeftOuter$) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_LEFT);
    } else if (type instanceof RightOuter$) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_RIGHT);
    } else if (type instanceof FullOuter$) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_OUTER);
    } else if (type instanceof LeftSemi$) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_LEFT_SEMI);
    } else if (type instanceof LeftAnti$) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_LEFT_ANTI);
    } else if (type instanceof ExistenceJoin) {
      return Optional.of(HashJoinRel.JoinType.JOIN_TYPE_LEFT_MARK);
    }
    return Optional.empty();
  }

  @Override
  public boolean spills() {
    return true;
  }

  @Override
  public Relation translate(SparkPlan node, NodeContext context) {
    BaseJoinExec join = (BaseJoinExec) node;
    AttributeSet needed =
        context.required().$plus$plus(AttributeSet.apply(join.condition().toList()));
    Side left =
        side(
            join.left(),
            JoinKeys.asEvaluated(join, join.leftKeys(), join.right()),
            needed,
            context);
    Side right =
        side(
            join.right(),
            JoinKeys.asEvaluated(join, join.rightKeys(), join.left()),
            needed,
            context);
    HashJoinRel.Builder rel =
        HashJoinRel.newBuilder()
            .setLeft(left.relation.rel())
            .setRight(right.relation.rel())
            .setType(typeOf(join.joinType()).orElseThrow())
            .setBuildInput(
                buildsLeft
                    ? HashJoinRel.BuildInput.BUILD_INPUT_LEFT
                    : HashJoinRel.BuildInput.BUILD_INPUT_RIGHT);
    boolean nullAware = node instanceof BroadcastHashJoinExec hash && hash.isNullAwareAntiJoin();
    for (int key = 0; key < left.keys.size(); key++) {
      rel.addKeys(comparison(left.keys.get(key), right.keys.get(key), nullAware));
    }
    List<Attribute> pair =
        Stream.concat(left.relation.output().stream(), right.relation.output().stream()).toList();
    if (join.condition().isDefined()) {
      rel.setPostJoinFilter(context.expressions(pair).translate(join.condition().get()));
    }
    if (context.demand().ordered()) {
      rel.setAdvancedExtension(KEEP_PROBE_ORDER);
    }
    if (join.leftKeys().isEmpty()) {
      rel.getAdvancedExtensionBuilder().addOptimizationBuilder().setTypeUrl("colonnade/NestedLoop");
    }
    if (optional != OptionalSide.NEITHER) {
      rel.getAdvancedExtensionBuilder()
          .addOptimizationBuilder()
          .setTypeUrl(
              optional == OptionalSide.LEFT ? "colonnade/OptionalLeft" : "colonnade/OptionalRight");
    }

    List<Attribute> columns =
        new ArrayList<>(
            LeftExistence.unapply(join.joinType()).isDefined() ? left.relation.output() : pair);
    if (join.joinType() instanceof ExistenceJoin existence) {
      columns.add(existence.exists());
    }
    // The node's own attributes, since an outer join changes which of them may be null.
    List<Attribute> output =
        Scala.list(node.output()).stream().filter(context.required()::contains).toList();
    RelCommon.Builder common =
        context.common(output.stream().map(new ColumnPositions(columns)::positionOf).toList());
    addSharedTable(buildsLeft ? left : right, common, context);
    return new Relation(Rel.newBuilder().setHashJoin(rel.setCommon(common)).build(), output);
  }

  private static Side side(
      SparkPlan child, Seq<Expression> givenKeys, AttributeSet needed, NodeContext context) {
    List<Expression> keys =
        givenKeys.isEmpty()
            ? List.of(new Literal(0, DataTypes.IntegerType))
            : Scala.list(givenKeys);
    BroadcastBlocks broadcast =
        ColonnadeBroadcastExchange.behind(child)
            .map(ColonnadeBroadcastExchange::blocks)
            .orElse(null);
    // Other joins may share a broadcast's table, so that has all the columns.
    AttributeSet kept = broadcast != null ? child.outputSet() : needed.intersect(child.outputSet());
    Relation input =
        broadcast != null
            ? read(broadcast, Scala.list(child.output()), context)
            : context.input(child, kept.$plus$plus(AttributeSet.apply(givenKeys)));

    List<Expression> columns =
        new ArrayList<>(input.output().stream().filter(kept::contains).toList());
    List<Integer> positions = new ArrayList<>();
    for (Expression key : keys) {
      int position =
          IntStream.range(0, columns.size())
              .filter(at -> columns.get(at).semanticEquals(key))
              .findFirst()
              .orElse(columns.size());
      if (position == columns.size()) {
        columns.add(key);
      }
      positions.add(position);
    }
    return new Side(
        columns.equals(input.output()) ? input : context.projectApart(input, columns),
        positions,
        broadcast);
  }

  static Relation read(BroadcastBlocks broadcast, List<Attribute> columns, NodeContext context) {
    return new Relation(
        Rel.newBuilder()
            .setRead(context.read("batches", inputs -> broadcast.openBatches(), columns))
            .build(),
        columns);
  }

  private static void addSharedTable(Side build, RelCommon.Builder common, NodeContext context) {
    BroadcastBlocks broadcast = build.broadcast;
    if (broadcast == null) {
      return;
    }
    // Joins of one broadcast compute the same keys, if any, though they may pick other columns or
    // widen integers. So the keys' columns and types tell their tables apart.
    int[] types = BatchSchema.of(Scala.<Attribute>seq(build.relation.output())).codes();
    String variant =
        build.keys.stream().map(key -> "_" + key + "t" + types[key]).reduce("", String::concat);
    common
        .getHintBuilder()
        .addLoadedComputations(
            Hint.LoadedComputation.newBuilder()
                .setType(Hint.ComputationType.COMPUTATION_TYPE_HASHTABLE)
                .setComputationIdReference(
                    context.addInput(inputs -> broadcast.openTable(variant))));
  }

  private static ComparisonJoinKey comparison(int left, int right, boolean nullAware) {
    return ComparisonJoinKey.newBuilder()
        .setLeft(ExpressionTranslator.field(left))
        .setRight(ExpressionTranslator.field(right))
        .setComparison(
            ComparisonJoinKey.ComparisonType.newBuilder()
                .setSimple(
                    nullAware
                        ? SimpleComparisonType.SIMPLE_COMPARISON_TYPE_MIGHT_EQUAL
                        : SimpleComparisonType.SIMPLE_COMPARISON_TYPE_EQ))
        .build();
  }
}
