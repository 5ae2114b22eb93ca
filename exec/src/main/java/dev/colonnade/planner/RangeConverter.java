package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.plan.Partitions;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import io.substrait.proto.Rel;
import java.math.BigInteger;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.RangeExec;
import scala.collection.Iterator;

final class RangeConverter implements OperatorConverter<RangeExec>, RelTranslator<RangeExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<RangeExec> operator() {
    return RangeExec.class;
  }

  @Override
  public Conversion convert(RangeExec node, Demand demand, Planner planner) {
    BigInteger span = node.numElements().bigInteger().multiply(BigInteger.valueOf(node.step()));
    if (!node.isEmptyRange()
        && Math.max(span.bitLength(), node.numElements().bitLength()) >= Long.SIZE) {
      return new Conversion.Refused("its length overflows a long, which decides Spark's rows");
    }
    return planner.operator(node, this, demand, demand);
  }

  @Override
  public Relation translate(RangeExec node, NodeContext context) {
    SparkContext spark = node.session().sparkContext();
    RDD<Object> partitions =
        node.isEmptyRange()
            ? spark.emptyRDD(Scala.classTag(Object.class))
            : spark.parallelize(
                Scala.seq(List.of()), node.numSlices(), Scala.classTag(Object.class));
    List<Attribute> output = Scala.list(node.output());
    RDD<long[]> slices =
        slices(
            partitions,
            node.start(),
            node.step(),
            node.numElements().bigInteger(),
            node.numSlices());
    return new Relation(
        Rel.newBuilder().setRead(context.read("range", slices, output)).build(), output);
  }

  /** The start, step and count of each partition, divided as Spark divides them. */
  private static RDD<long[]> slices(
      RDD<Object> partitions, long start, long step, BigInteger count, int sliceCount) {
    return Partitions.map(
        partitions,
        long[].class,
        (index, nothing) -> {
          long first =
              count
                  .multiply(BigInteger.valueOf(index))
                  .divide(BigInteger.valueOf(sliceCount))
                  .longValue();
          long end =
              count
                  .multiply(BigInteger.valueOf(index + 1L))
                  .divide(BigInteger.valueOf(sliceCount))
                  .longValue();
          return Iterator.single(new long[] {start + first * step, step, end - first});
        });
  }
}
