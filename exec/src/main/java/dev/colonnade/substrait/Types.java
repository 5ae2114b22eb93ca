package dev.colonnade.substrait;

import com.google.protobuf.ByteString;
import dev.colonnade.batch.BatchSchema;
import dev.colonnade.engine.ColumnType;
import io.substrait.proto.Expression.Literal;
import io.substrait.proto.NamedStruct;
import io.substrait.proto.Type;
import io.substrait.proto.Type.Nullability;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Types and values in Substrait, as the engine holds them: a date is an i32, and text is binary
 * because Spark's needn't be valid UTF-8.
 */
public final class Types {
  private Types() {}

  public static Type type(DataType sparkType, boolean nullable) {
    ColumnType held = BatchSchema.columnType(sparkType).orElseThrow();
    Nullability nulls =
        nullable ? Nullability.NULLABILITY_NULLABLE : Nullability.NULLABILITY_REQUIRED;
    Type.Builder type = Type.newBuilder();
    return (switch (held.kind()) {
          case BOOLEAN -> type.setBool(Type.Boolean.newBuilder().setNullability(nulls));
          case INT8 -> type.setI8(Type.I8.newBuilder().setNullability(nulls));
          case INT16 -> type.setI16(Type.I16.newBuilder().setNullability(nulls));
          case INT32 -> type.setI32(Type.I32.newBuilder().setNullability(nulls));
          case INT64 -> type.setI64(Type.I64.newBuilder().setNullability(nulls));
          case FLOAT -> type.setFp32(Type.FP32.newBuilder().setNullability(nulls));
          case DOUBLE -> type.setFp64(Type.FP64.newBuilder().setNullability(nulls));
          case BYTES -> type.setBinary(Type.Binary.newBuilder().setNullability(nulls));
          case DECIMAL ->
              type.setDecimal(
                  Type.Decimal.newBuilder()
                      .setPrecision(held.precision())
                      .setScale(held.scale())
                      .setNullability(nulls));
        })
        .build();
  }

  public static NamedStruct schema(List<Attribute> columns) {
    Type.Struct.Builder struct =
        Type.Struct.newBuilder().setNullability(Nullability.NULLABILITY_REQUIRED);
    columns.forEach(column -> struct.addTypes(type(column.dataType(), column.nullable())));
    return NamedStruct.newBuilder().addAllNames(names(columns)).setStruct(struct).build();
  }

  static List<String> names(List<Attribute> columns) {
    return columns.stream().map(column -> "#" + column.exprId().id()).toList();
  }

  /** The value is in Catalyst's internal form. */
  static Literal literal(@Nullable Object value, DataType sparkType) {
    Literal.Builder literal = Literal.newBuilder();
    if (value == null) {
      return literal.setNull(type(sparkType, true)).build();
    }
    ColumnType held = BatchSchema.columnType(sparkType).orElseThrow();
    return (switch (held.kind()) {
          case BOOLEAN -> literal.setBoolean((Boolean) value);
          case INT8 -> literal.setI8(((Number) value).byteValue());
          case INT16 -> literal.setI16(((Number) value).shortValue());
          case INT32 -> literal.setI32(((Number) value).intValue());
          case INT64 -> literal.setI64(((Number) value).longValue());
          case FLOAT -> literal.setFp32(((Number) value).floatValue());
          case DOUBLE -> literal.setFp64(((Number) value).doubleValue());
          case DECIMAL -> literal.setDecimal(decimal((Decimal) value, held));
          case BYTES -> literal.setBinary(ByteString.copyFrom(bytes(value, sparkType)));
        })
        .build();
  }

  private static Literal.Decimal decimal(Decimal value, ColumnType type) {
    BigInteger unscaled =
        value.toJavaBigDecimal().setScale(type.scale(), RoundingMode.HALF_UP).unscaledValue();
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(unscaled.longValue()).putLong(unscaled.shiftRight(Long.SIZE).longValue());
    return Literal.Decimal.newBuilder()
        .setValue(ByteString.copyFrom(bytes.array()))
        .setPrecision(type.precision())
        .setScale(type.scale())
        .build();
  }

  private static byte[] bytes(Object value, DataType type) {
    if (value instanceof UTF8String text) {
      return text.getBytes();
    }
    return UnsafeProjection.create(new DataType[] {type})
        .apply(new GenericInternalRow(new Object[] {value}))
        .getBinary(0);
  }
}
