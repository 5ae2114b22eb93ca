package dev.colonnade.python;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchImporter;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.memory.NativeTask;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataType$;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** Runs a function from tables to a table over a partition: mapInPandas, applyInPandas and kin. */
public final class TableUdfTask implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A grouped input, which has its keys and then the columns of {@code schema}. */
  public record Table(GroupKeys keys, StructType schema, boolean asOneStruct)
      implements Serializable {}

  private final Worker worker;
  private final StructType output;

  public TableUdfTask(Worker worker, StructType output) {
    this.worker = worker;
    this.output = output;
  }

  public Iterator<ColumnarBatch> mapBatches(StructType schema, Iterator<ColumnarBatch> input) {
    Iterator<ColumnarBatch> results =
        worker.run(new ArrowStream(worker.batchesOf(schema, true), input, false));
    return imported(
        SQLConf.get().pysparkArrowValidateSchema() ? results.map(this::checked) : results);
  }

  public Iterator<ColumnarBatch> mapGroups(
      List<Table> tables, List<Iterator<ColumnarBatch>> inputs) {
    List<GroupedInput.Side> sides =
        IntStream.range(0, tables.size())
            .mapToObj(i -> side(tables.get(i), inputs.get(i)))
            .toList();
    return imported(GroupedInput.run(worker, sides));
  }

  private GroupedInput.Side side(Table table, Iterator<ColumnarBatch> input) {
    return new GroupedInput.Side(
        new Groups(input, table.keys(), first -> {}),
        worker.batchesOf(table.schema(), table.asOneStruct()));
  }

  private Iterator<ColumnarBatch> imported(Iterator<ColumnarBatch> structs) {
    BatchSchema types =
        new BatchSchema(Arrays.stream(output.fields()).map(StructField::dataType).toList());
    return BatchImporter.batchByBatch(NativeTask.current(), types, structs.flatMap(this::fieldsOf));
  }

  private ColumnarBatch checked(ColumnarBatch structs) {
    DataType actual = structs.column(0).dataType();
    if (!DataType$.MODULE$.equalsIgnoreCompatibleNullability(actual, output)) {
      Platform.throwException(
          QueryExecutionErrors.arrowDataTypeMismatchError(
              PythonEvalType.toString(worker.evalType()),
              Scala.<DataType>seq(List.of(output)),
              Scala.seq(List.of(actual))));
    }
    return structs;
  }

  private Iterator<ColumnarBatch> fieldsOf(ColumnarBatch structs) {
    ColumnVector[] fields = new ColumnVector[output.size()];
    Arrays.setAll(fields, structs.column(0)::getChild);
    int goodRows = structs.numRows();
    for (int i = 0; i < fields.length; i++) {
      if (!output.apply(i).nullable() && fields[i].hasNull()) {
        goodRows =
            IntStream.range(0, goodRows).filter(fields[i]::isNullAt).findFirst().orElse(goodRows);
      }
    }
    Iterator<ColumnarBatch> good = Iterator.single(new ColumnarBatch(fields, goodRows));
    // The rows before a bad one go first: a LIMIT above may never ask for more.
    return goodRows == structs.numRows()
        ? good
        : good.concat(() -> failOnNull(new ColumnarBatch(fields, structs.numRows())));
  }

  /** Spark's projection raises its error for a null where none is declared. */
  private Iterator<ColumnarBatch> failOnNull(ColumnarBatch batch) {
    Seq<Attribute> columns = Scala.seq(Scala.list(DataTypeUtils.toAttributes(output)));
    UnsafeProjection toUnsafe =
        UnsafeProjection.create(Scala.<Expression>seq(Scala.list(columns)), columns);
    batch.rowIterator().forEachRemaining(toUnsafe::apply);
    throw new IllegalStateException(
        "Python returned a null for a column that is declared NOT NULL: " + output.toDDL());
  }
}
