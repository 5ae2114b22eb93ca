package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.io.Serializable;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;

/** As in Spark, a task joins one partition of each side. It builds the right one. */
final class CartesianProductConverter
    implements OperatorConverter<CartesianProductExec>, RelTranslator<CartesianProductExec> {
  private static final long serialVersionUID = 1L;

  /** Repeats each partition {@code run} times, and the whole as often as it takes. */
  private record Repeats(int run) implements PartitionCoalescer, Serializable {
    @Override
    public PartitionGroup[] coalesce(int count, RDD<?> parent) {
      PartitionGroup[] groups = new PartitionGroup[count];
      for (int index = 0; index < count; index++) {
        org.apache.spark.Partition source =
            parent.partitions()[index / run % parent.getNumPartitions()];
        groups[index] = new PartitionGroup(parent.preferredLocations(source).headOption());
        groups[index].partitions().addOne(source);
      }
      return groups;
    }
  }

  @Override
  public Class<CartesianProductExec> operator() {
    return CartesianProductExec.class;
  }

  @Override
  public Conversion convert(CartesianProductExec node, Demand demand, Planner planner) {
    return Joins.refusal(node, node.leftKeys())
        .orElseGet(() -> planner.operatorOverPartitions(node, this, demand));
  }

  @Override
  public Relation translate(CartesianProductExec node, NodeContext context) {
    RDD<ColumnarBatch> left = node.left().executeColumnar();
    RDD<ColumnarBatch> right = node.right().executeColumnar();
    int count = Math.multiplyExact(left.getNumPartitions(), right.getNumPartitions());
    CartesianProductExec ofPairs =
        new CartesianProductExec(
            Fragments.reading(
                repeated(left, right.getNumPartitions(), count), Scala.list(node.left().output())),
            Fragments.reading(repeated(right, 1, count), Scala.list(node.right().output())),
            node.condition());
    return new JoinTranslator(/* buildsLeft= */ false, OptionalSide.NEITHER)
        .translate(ofPairs, context);
  }

  @Override
  public boolean spills() {
    return true;
  }

  private static RDD<ColumnarBatch> repeated(RDD<ColumnarBatch> side, int run, int count) {
    return count == 0
        ? side.sparkContext().emptyRDD(Scala.classTag(ColumnarBatch.class))
        : side.coalesce(count, false, Option.apply(new Repeats(run)), null);
  }
}
