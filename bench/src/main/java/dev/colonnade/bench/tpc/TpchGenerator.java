package dev.colonnade.bench.tpc;

import com.google.common.collect.Iterators;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A Spark application that writes the TPC-H tables as Parquet, with Spark's default settings. */
public final class TpchGenerator {
  private static final Map<String, Integer> ROWS_AT_SCALE_ONE =
      Map.of(
          "lineitem", 6_000_000,
          "orders", 1_500_000,
          "partsupp", 800_000,
          "part", 200_000,
          "customer", 150_000,
          "supplier", 10_000);

  /** Keeps a file of lineitem just under Spark's 128 MiB split. */
  private static final int MAX_ROWS_PER_FILE = 3_000_000;

  private TpchGenerator() {}

  /** Takes the scale factor and the output directory. */
  public static void main(String[] args) {
    double scale = Double.parseDouble(args[0]);
    SparkSession spark =
        SparkSession.builder().config("spark.sql.datetime.java8API.enabled", true).getOrCreate();
    try (JavaSparkContext context = new JavaSparkContext(spark.sparkContext())) {
      for (TpchTable<?> table : TpchTable.getTables()) {
        String name = table.getTableName();
        int files = fileCount(name, scale);
        System.out.printf("  %s%n", name);
        JavaRDD<Row> rows =
            context
                .parallelize(IntStream.rangeClosed(1, files).boxed().toList(), files)
                .flatMap(part -> rows(TpchTable.getTable(name), scale, part, files));
        spark
            .createDataFrame(rows, schema(table))
            .write()
            .parquet(Path.of(args[1], name).toString());
      }
    }
  }

  /** Depends on the scale alone, so that every machine measures the same files. */
  static int fileCount(String table, double scale) {
    Integer rows = ROWS_AT_SCALE_ONE.get(table);
    return rows == null ? 1 : 2 * (int) Math.ceil(rows * scale / (2 * MAX_ROWS_PER_FILE));
  }

  static StructType schema(TpchTable<?> table) {
    StructType schema = new StructType();
    for (TpchColumn<?> column : table.getColumns()) {
      schema = schema.add(column.getColumnName(), sparkType(column));
    }
    return schema;
  }

  private static DataType sparkType(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> DataTypes.LongType;
      case INTEGER -> DataTypes.IntegerType;
      case DATE -> DataTypes.DateType;
      case DOUBLE -> DataTypes.createDecimalType(12, 2);
      case VARCHAR -> DataTypes.StringType;
    };
  }

  private static <E extends TpchEntity> Iterator<Row> rows(
      TpchTable<E> table, double scale, int part, int partCount) {
    List<TpchColumn<E>> columns = table.getColumns();
    return Iterators.transform(
        table.createGenerator(scale, part, partCount).iterator(),
        entity -> {
          Object[] values = new Object[columns.size()];
          for (int i = 0; i < values.length; i++) {
            values[i] = value(columns.get(i), entity);
          }
          return RowFactory.create(values);
        });
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
      case VARCHAR -> column.getString(entity);
    };
  }
}
