package dev.colonnade.scan;

import dev.colonnade.engine.ColumnChunk;
import dev.colonnade.engine.ColumnChunk.StoredType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Where one file has the columns that a query reads, and the values of those that it lacks. */
final class FileColumns {
  private static final Set<CompressionCodecName> CODECS =
      EnumSet.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.LZ4,
          CompressionCodecName.ZSTD,
          CompressionCodecName.LZ4_RAW);

  private record Column(int output, Type field, StoredType stored) {}

  private final FileMetaData file;
  private final List<Column> columns = new ArrayList<>();
  private final InternalRow missingValues;

  private FileColumns(FileMetaData file, int columnCount) {
    this.file = file;
    missingValues = new GenericInternalRow(columnCount);
  }

  /** Spark does the matching, by name or by field id. */
  static FileColumns match(FileMetaData file, StructType wanted, ScanSettings settings)
      throws NeedsSparkReader {
    MessageType inFile = file.getSchema();
    MessageType matched =
        ParquetReadSupport.getRequestedSchema(inFile, wanted, settings.hadoopConf(), true);
    FileColumns result = new FileColumns(file, wanted.size());
    for (int output = 0; output < wanted.size(); output++) {
      StructField column = wanted.fields()[output];
      Type field = matched.getType(output);
      if (!inFile.containsField(field.getName())) {
        result.missingValues.update(output, missingValue(column));
      } else if (isNamedLikeAnother(field, column, wanted)) {
        throw new NeedsSparkReader("column " + column.name() + " has another's name in the file");
      } else {
        result.columns.add(
            new Column(output, field, StoredTypes.of(field, column.dataType(), file, settings)));
      }
    }
    return result;
  }

  /** The fields that are read. */
  MessageType schema() {
    return new MessageType("matched", columns.stream().map(Column::field).toList());
  }

  /** A value for each data column, which counts only for those that the file lacks. */
  InternalRow missingValues() {
    return missingValues;
  }

  List<ColumnChunk> chunks(BlockMetaData block, long fileLength) throws NeedsSparkReader {
    Map<ColumnPath, ColumnChunkMetaData> byPath = new HashMap<>();
    block.getColumns().forEach(chunk -> byPath.put(chunk.getPath(), chunk));
    List<ColumnChunk> chunks = new ArrayList<>();
    long pageBytes = 0;
    for (Column column : columns) {
      ColumnChunkMetaData chunk = byPath.get(ColumnPath.get(column.field.getName()));
      if (chunk == null || !isConsistent(chunk, block, fileLength)) {
        throw new NeedsSparkReader("its footer is inconsistent for " + column.field.getName());
      }
      if (!CODECS.contains(chunk.getCodec())) {
        throw new NeedsSparkReader("it is compressed with " + chunk.getCodec());
      }
      if (chunk.getEncodings().contains(Encoding.DELTA_BYTE_ARRAY)
          && CorruptDeltaByteArrays.requiresSequentialReads(
              file.getCreatedBy(), Encoding.DELTA_BYTE_ARRAY)) {
        throw new NeedsSparkReader("its writer let delta pages depend on each other");
      }
      pageBytes += PageMemory.estimate(chunk);
      chunks.add(
          new ColumnChunk(
              column.output,
              column.stored,
              column.field.isRepetition(Type.Repetition.OPTIONAL),
              chunk.getCodec().getParquetCompressionCodec().getValue(),
              chunk.getStartingPos(),
              chunk.getTotalSize(),
              chunk.getTotalUncompressedSize()));
    }
    if (pageBytes > PageMemory.limit()) {
      throw new NeedsSparkReader("its pages are too large for a task's memory");
    }
    return chunks;
  }

  private static boolean isConsistent(
      ColumnChunkMetaData chunk, BlockMetaData block, long fileLength) {
    return chunk.getValueCount() == block.getRowCount()
        && chunk.getStartingPos() >= 0
        && chunk.getTotalSize() > 0
        && chunk.getTotalSize() <= fileLength - chunk.getStartingPos();
  }

  /** After matching by id, Spark's reader looks the field's type up by its name first. */
  private static boolean isNamedLikeAnother(Type field, StructField column, StructType wanted) {
    String name = field.getName();
    return !name.equalsIgnoreCase(column.name())
        && Arrays.stream(wanted.fieldNames()).anyMatch(name::equalsIgnoreCase);
  }

  private static @Nullable Object missingValue(StructField column) throws NeedsSparkReader {
    if (!column.nullable()
        || !(column.dataType() instanceof AtomicType)
        || column.name().equals(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME())) {
      throw new NeedsSparkReader("it has no column " + column.name());
    }
    return ResolveDefaultColumns.getExistenceDefaultValue(column);
  }
}
