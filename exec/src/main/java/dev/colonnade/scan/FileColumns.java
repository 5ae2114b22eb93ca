package dev.colonnade.scan;

import dev.colonnade.engine.ColumnChunk;
import dev.colonnade.engine.NestedField;
import dev.colonnade.scan.FieldMatcher.Leaf;
import java.util.ArrayList;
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
import org.apache.spark.sql.types.DataType;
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

  private final FileMetaData file;
  private final List<Type> fields = new ArrayList<>();
  private final List<Leaf> leaves = new ArrayList<>();
  private final Map<Integer, NestedField> nested = new HashMap<>();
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
      if (column.name().equals(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME())) {
        throw new NeedsSparkReader("Spark fills " + column.name() + " with row indexes");
      } else if (!inFile.containsField(field.getName())) {
        result.missingValues.update(output, missingValue(column));
      } else {
        FieldMatcher.checkName(field, column, wanted);
        result.add(output, field, column.dataType(), settings);
      }
    }
    return result;
  }

  private void add(int output, Type field, DataType wanted, ScanSettings settings)
      throws NeedsSparkReader {
    // Spark's row-based reader converts mismatched types by other rules.
    if (FieldMatcher.isNested(wanted) && !settings.sparkReadsByColumn()) {
      throw new NeedsSparkReader("Spark would read its nested columns row by row");
    }
    FieldMatcher matcher = new FieldMatcher(output, file, settings);
    NestedField root = matcher.match(field, wanted);
    fields.add(field);
    leaves.addAll(matcher.leaves());
    if (root.kind() != NestedField.Kind.LEAF) {
      nested.put(output, root);
    }
  }

  /** By output column. */
  Map<Integer, NestedField> nested() {
    return nested;
  }

  /** The fields that are read. */
  MessageType schema() {
    return new MessageType("matched", fields);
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
    for (Leaf leaf : leaves) {
      ColumnChunkMetaData chunk = byPath.get(leaf.path());
      if (chunk == null || !isConsistent(chunk, leaf, block, fileLength)) {
        throw new NeedsSparkReader("its footer is inconsistent for " + leaf.path().toDotString());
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
              leaf.output(),
              leaf.stored(),
              leaf.nullable(),
              chunk.getCodec().getParquetCompressionCodec().getValue(),
              chunk.getStartingPos(),
              chunk.getTotalSize(),
              chunk.getTotalUncompressedSize(),
              leaf.repeated(),
              chunk.getValueCount()));
    }
    if (pageBytes > PageMemory.limit()) {
      throw new NeedsSparkReader("its pages are too large for a task's memory");
    }
    return chunks;
  }

  private static boolean isConsistent(
      ColumnChunkMetaData chunk, Leaf leaf, BlockMetaData block, long fileLength) {
    return (leaf.repeated()
            ? chunk.getValueCount() >= block.getRowCount()
            : chunk.getValueCount() == block.getRowCount())
        && chunk.getStartingPos() >= 0
        && chunk.getTotalSize() > 0
        && chunk.getTotalSize() <= fileLength - chunk.getStartingPos();
  }

  private static @Nullable Object missingValue(StructField column) throws NeedsSparkReader {
    if (column.nullable()) {
      Object value = ResolveDefaultColumns.getExistenceDefaultValue(column);
      if (column.dataType() instanceof AtomicType
          || (value == null && FieldMatcher.isNested(column.dataType()))) {
        return value;
      }
    }
    throw new NeedsSparkReader("it has no column " + column.name());
  }
}
