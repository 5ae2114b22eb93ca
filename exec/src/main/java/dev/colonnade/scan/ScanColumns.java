package dev.colonnade.scan;

import dev.colonnade.batch.BatchSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.datasources.FileFormat$;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** A scan's output: the columns in its files, then partition columns, then metadata columns. */
final class ScanColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StructType data;
  private final BatchSchema schema;
  private final Seq<String> metadataNames;
  private final Map<String, Function1<PartitionedFile, Object>> metadataExtractors;

  ScanColumns(
      StructType data,
      StructType partition,
      Seq<AttributeReference> metadata,
      Map<String, Function1<PartitionedFile, Object>> metadataExtractors) {
    this.data = data;
    this.metadataExtractors = metadataExtractors;
    List<DataType> types = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (StructType part : List.of(data, partition)) {
      for (StructField field : part.fields()) {
        types.add(field.dataType());
      }
    }
    for (AttributeReference column : CollectionConverters.asJava(metadata)) {
      types.add(column.dataType());
      names.add(column.name());
    }
    schema = new BatchSchema(types);
    metadataNames = CollectionConverters.asScala(names).toList();
  }

  StructType data() {
    return data;
  }

  BatchSchema schema() {
    return schema;
  }

  InternalRow metadata(PartitionedFile split) {
    return FileFormat$.MODULE$.updateMetadataInternalRow(
        new GenericInternalRow(metadataNames.size()), metadataNames, split, metadataExtractors);
  }

  /** One whole row: {@code dataValues}, and the split's own partition and metadata values. */
  UnsafeRow constants(InternalRow dataValues, PartitionedFile split) {
    List<Expression> columns = new ArrayList<>();
    for (int column = 0; column < schema.size(); column++) {
      columns.add(new BoundReference(column, schema.type(column), true));
    }
    // For one row, generating code would cost more than it saves.
    return InterpretedUnsafeProjection.createProjection(
            CollectionConverters.asScala(columns).toList())
        .apply(new JoinedRow(new JoinedRow(dataValues, split.partitionValues()), metadata(split)));
  }
}
