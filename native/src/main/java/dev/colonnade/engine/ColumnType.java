package dev.colonnade.engine;

import java.io.Serializable;

/** A type as the engine knows it. Only decimals have a precision and a scale. */
public record ColumnType(Kind kind, int precision, int scale) implements Serializable {
  /** In the order of the engine's TypeKind. */
  public enum Kind {
    BOOLEAN,
    INT8,
    INT16,
    INT32,
    INT64,
    FLOAT,
    DOUBLE,
    DECIMAL,
    BYTES
  }

  public static ColumnType of(Kind kind) {
    return new ColumnType(kind, 0, 0);
  }

  /** The form in which a type crosses JNI. */
  @SuppressWarnings("EnumOrdinal")
  public int code() {
    return kind.ordinal() | precision << 8 | scale << 16;
  }
}
