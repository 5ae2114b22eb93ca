package dev.colonnade.python;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.batch.NativeBatch;
import dev.colonnade.plan.Partitions;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataType$;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/**
 * Runs UDFs that take columns over a partition. Its input starts with the columns to keep and ends
 * with the arguments, and its output has the kept columns and then the results.
 */
public final class ColumnUdfTask implements Partitions.Mapper<ColumnarBatch, ColumnarBatch> {
  private static final long serialVersionUID = 1L;

  public enum Kind {
    /** A result for each row, from batches. */
    SCALAR,
    /** A result for each row, from groups. */
    WINDOW,
    /** A result for each group, beside the kept columns of its first row. */
    AGGREGATE
  }

  private final Kind kind;
  private final Worker worker;
  private final StructType arguments;
  private final GroupKeys keys;
  private final BatchSchema kept;
  private final BatchSchema results;

  public ColumnUdfTask(
      Kind kind,
      Worker worker,
      UdfCalls calls,
      GroupKeys keys,
      List<Attribute> keptColumns,
      List<Attribute> resultColumns) {
    this.kind = kind;
    this.worker = worker;
    arguments = calls.schema();
    this.keys = keys;
    kept = BatchSchema.of(Scala.seq(keptColumns));
    results = BatchSchema.of(Scala.seq(resultColumns));
  }

  @Override
  public Iterator<ColumnarBatch> map(int partitionIndex, Iterator<ColumnarBatch> input) {
    return new UdfResults(kept, results, keep -> run(input, keep));
  }

  private Iterator<ColumnarBatch> run(Iterator<ColumnarBatch> input, Consumer<NativeBatch> keep) {
    return switch (kind) {
      case SCALAR ->
          worker
              .run(new ArrowStream(worker.batchesOf(arguments, false), shown(input, keep), false))
              .map(this::checked);
      case WINDOW -> run(new Groups(shown(input, keep), keys, first -> {}));
      case AGGREGATE -> run(new Groups(input, keys, keep));
    };
  }

  private Iterator<ColumnarBatch> run(Groups groups) {
    return GroupedInput.run(
        worker, List.of(new GroupedInput.Side(groups, worker.batchesOf(arguments, false))));
  }

  private static Iterator<ColumnarBatch> shown(
      Iterator<ColumnarBatch> input, Consumer<NativeBatch> viewer) {
    return input.map(
        batch -> {
          viewer.accept((NativeBatch) batch);
          return batch;
        });
  }

  private ColumnarBatch checked(ColumnarBatch batch) {
    Seq<DataType> expected = Scala.seq(List.of(results.types()));
    Seq<DataType> actual =
        Scala.seq(
            IntStream.range(0, batch.numCols()).mapToObj(i -> batch.column(i).dataType()).toList());
    if (!DataType$.MODULE$.equalsIgnoreCompatibleCollation(expected, actual)) {
      Platform.throwException(
          QueryExecutionErrors.arrowDataTypeMismatchError("pandas_udf()", expected, actual));
    }
    return batch;
  }
}
