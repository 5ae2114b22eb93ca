package dev.colonnade.batch;

import dev.colonnade.engine.ArrowExport;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.util.CommonUtil;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Copies columns to Arrow vectors, and nested ones a level at a time. */
public final class ArrowColumns {
  private ArrowColumns() {}

  /**
   * False where Spark's writer converts each value, as of a variant, and for a struct that repeats
   * a name, since its vector may keep only one such field.
   */
  public static boolean canCopy(DataType declared) {
    DataType type = stored(declared);
    if (type instanceof StructType struct
        && Arrays.stream(struct.fieldNames()).distinct().count() < struct.size()) {
      return false;
    }
    return (type instanceof StructType || type instanceof ArrayType || type instanceof MapType)
        ? partsOf(type).stream().allMatch(ArrowColumns::canCopy)
        : type instanceof StringType || type instanceof NullType || BatchSchema.isTransparent(type);
  }

  /** Appends the batch's trailing columns, one to each vector, which is zeroed from there on. */
  static void append(NativeBatch batch, List<FieldVector> vectors, int firstRow) {
    int firstColumn = batch.numCols() - vectors.size();
    for (int i = 0; i < vectors.size() && batch.numRows() > 0; i++) {
      if (!(vectors.get(i) instanceof NullVector)) {
        append(batch, firstColumn + i, vectors.get(i), firstRow);
      }
    }
  }

  /** The same, to the fields of structs that are never null. */
  static void appendAsFields(NativeBatch batch, StructVector structs, int firstRow) {
    for (int row = firstRow; row < firstRow + batch.numRows(); row++) {
      structs.setIndexDefined(row);
    }
    append(batch, structs.getChildrenFromFields(), firstRow);
  }

  /** Must come before {@code setValueCount} if more rows than these were appended. */
  static void truncate(FieldVector vector, int rowCount) {
    int childRows = rowCount;
    if (vector instanceof ListVector lists) {
      lists.setLastSet(rowCount - 1);
      childRows = rowCount == 0 ? 0 : lists.getElementEndIndex(rowCount - 1);
    }
    for (FieldVector child : vector.getChildrenFromFields()) {
      truncate(child, childRows);
    }
  }

  private static void append(NativeBatch batch, int column, FieldVector vector, int firstRow) {
    int lastRow = firstRow + batch.numRows() - 1;
    // The one way to grow any vector, and not its children too.
    vector.setNull(lastRow);
    long offsets = 0;
    long values = 0;
    if (vector instanceof ListVector || vector instanceof StructVector) {
      appendParts(batch, column, vector, firstRow);
    } else {
      if (vector instanceof VariableWidthFieldVector strings) {
        reserve(
            strings, firstRow, batch.handle().call(rows -> ArrowExport.stringBytes(rows, column)));
        strings.setLastSet(lastRow);
        offsets = strings.getOffsetBufferAddress();
      }
      values = vector.getDataBufferAddress();
    }
    copy(batch, column, vector, offsets, values, firstRow);
  }

  private static void copy(
      NativeBatch batch, int column, FieldVector vector, long offsets, long values, int firstRow) {
    batch
        .handle()
        .run(
            rows ->
                ArrowExport.copy(
                    batch.schema().codes()[column],
                    rows,
                    column,
                    vector.getValidityBuffer().memoryAddress(),
                    offsets,
                    values,
                    firstRow,
                    vector instanceof BaseLargeVariableWidthVector));
  }

  private static void reserve(VariableWidthFieldVector vector, int firstRow, long moreBytes) {
    if (vector instanceof BaseLargeVariableWidthVector large) {
      long bytes = large.getOffsetBuffer().getLong((long) firstRow * Long.BYTES) + moreBytes;
      while (large.getDataBuffer().capacity() <= bytes) {
        large.reallocDataBuffer();
      }
    } else if (vector instanceof BaseVariableWidthVector strings) {
      long bytes = strings.getStartOffset(firstRow) + moreBytes;
      if (strings.getDataBuffer().capacity() <= bytes) {
        strings.reallocDataBuffer(
            Math.max(bytes, Math.min(Integer.MAX_VALUE, CommonUtil.nextPowerOfTwo(bytes + 1))));
      }
    }
  }

  private static void appendParts(NativeBatch batch, int column, FieldVector vector, int firstRow) {
    DataType type = stored(batch.schema().type(column));
    BatchSchema schema = new BatchSchema(partsOf(type));
    long offsets =
        vector instanceof ListVector
            ? vector.getOffsetBufferAddress() + (long) firstRow * Integer.BYTES
            : 0;
    try (NativeBatch parts =
        batch.derive(
            schema,
            (task, rows) -> ArrowExport.parts(task, rows, column, schema.codes(), offsets))) {
      if (!(vector instanceof ListVector lists)) {
        append(parts, vector.getChildrenFromFields(), firstRow);
      } else if (type instanceof MapType) {
        appendAsFields(
            parts, (StructVector) lists.getDataVector(), lists.getElementStartIndex(firstRow));
      } else {
        append(parts, List.of(lists.getDataVector()), lists.getElementStartIndex(firstRow));
      }
    }
  }

  private static DataType stored(DataType type) {
    return type instanceof UserDefinedType<?> userDefined ? stored(userDefined.sqlType()) : type;
  }

  private static List<DataType> partsOf(DataType nested) {
    if (nested instanceof ArrayType array) {
      return List.of(array.elementType());
    } else if (nested instanceof MapType map) {
      return List.of(map.keyType(), map.valueType());
    }
    return Arrays.stream(((StructType) nested).fields()).map(StructField::dataType).toList();
  }
}
