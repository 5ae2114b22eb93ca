package dev.colonnade.substrait;

import org.apache.spark.sql.catalyst.expressions.CsvToStructs;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.internal.SQLConf;

/**
 * {@code from_csv} reads the name of its corrupt record column on the driver, and doesn't serialize
 * it. We generate its code in a task, so the name travels as an option.
 */
final class CsvOptions {
  private static final String CORRUPT_RECORD_COLUMN = "columnNameOfCorruptRecord";

  private CsvOptions() {}

  static Expression withSessionDefault(Expression node) {
    if (!(node instanceof CsvToStructs csv)
        || csv.options().keys().exists(CORRUPT_RECORD_COLUMN::equalsIgnoreCase)) {
      return node;
    }
    return csv.makeCopy(
        new Object[] {
          csv.schema(),
          csv.options().updated(CORRUPT_RECORD_COLUMN, SQLConf.get().columnNameOfCorruptRecord()),
          csv.child(),
          csv.timeZoneId(),
          csv.requiredSchema()
        });
  }
}
