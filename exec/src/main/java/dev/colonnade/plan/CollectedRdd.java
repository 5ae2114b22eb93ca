package dev.colonnade.plan;

import dev.colonnade.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.CallSite;
import org.apache.spark.util.Utils;
import scala.Function1;
import scala.Function2;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/**
 * A query's rows as Spark packs them for the driver. Collecting them starts no task for a partition
 * that is known to have none, and spares the closure cleaner's several milliseconds.
 */
final class CollectedRdd extends RDD<Tuple2<?, ?>> {
  private static final long serialVersionUID = 1L;

  private final Function1<Iterator<InternalRow>, Iterator<Tuple2<?, ?>>> pack;
  private final transient Supplier<Set<Integer>> emptyPartitions;

  CollectedRdd(
      RDD<InternalRow> rows,
      Function1<Iterator<InternalRow>, Iterator<Tuple2<?, ?>>> pack,
      ClassTag<Tuple2<?, ?>> type,
      Supplier<Set<Integer>> emptyPartitions) {
    super(rows, type);
    this.pack = pack;
    this.emptyPartitions = emptyPartitions;
  }

  @Override
  public Partition[] getPartitions() {
    return rows().partitions();
  }

  @Override
  public Iterator<Tuple2<?, ?>> compute(Partition partition, TaskContext context) {
    return pack.apply(rows().iterator(partition, context));
  }

  @Override
  public Object collect() {
    Set<Integer> empty = emptyPartitions.get();
    List<Object> partitions =
        IntStream.range(0, partitions().length)
            .filter(partition -> !empty.contains(partition))
            .<Object>mapToObj(partition -> partition)
            .toList();
    SparkContext spark = context();
    boolean isNamed = spark.getLocalProperty(CallSite.SHORT_FORM()) != null;
    if (!isNamed) {
      // Or the job would be named after this class, and not the user's.
      spark.setCallSite(Utils.getCallSite(CollectedRdd::isInternal));
    }
    try {
      Object[] results =
          (Object[])
              spark.runJob(this, new ToArray(), Scala.seq(partitions), elementClassTag().wrap());
      return Arrays.stream(results)
          .flatMap(packed -> Arrays.stream((Object[]) packed))
          .toArray(Tuple2<?, ?>[]::new);
    } finally {
      if (!isNamed) {
        spark.clearCallSite();
      }
    }
  }

  private static Object isInternal(String className) {
    return className.equals(CollectedRdd.class.getName())
        || (Boolean) Utils.getCallSite$default$1().apply(className);
  }

  private RDD<InternalRow> rows() {
    return firstParent(Scala.classTag(InternalRow.class));
  }

  /** The cleaner reads the bytecode around a lambda, and passes a named class by. */
  private record ToArray()
      implements Function2<TaskContext, Iterator<Tuple2<?, ?>>, Object>, Serializable {
    @Override
    public Object apply(TaskContext task, Iterator<Tuple2<?, ?>> packed) {
      return Scala.list(packed.toSeq()).toArray(new Tuple2<?, ?>[0]);
    }
  }
}
