package dev.colonnade.scan;

import dev.colonnade.engine.ScanUnit;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A unit on its way through Spark's file scan, which takes it for a batch and counts its rows. */
final class ScanStep extends ColumnarBatch {
  private final ScanUnit unit;
  private final @Nullable FileBytes file;

  /** A row group comes with the file to read it from. */
  ScanStep(ScanUnit unit, int rowCount, @Nullable FileBytes file) {
    super(new ColumnVector[0], rowCount);
    this.unit = unit;
    this.file = file;
  }

  ScanUnit unit() {
    return unit;
  }

  @Nullable FileBytes file() {
    return file;
  }
}
