package dev.colonnade.scan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;
import scala.collection.Iterator;

/** Chooses, for each split, between the engine's decoder and Spark's. */
final class SplitOpener implements SparkFileScan.Reader {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(SplitOpener.class);

  private final ScanSettings settings;
  private final ScanColumns columns;
  private final Function1<PartitionedFile, Iterator<InternalRow>> sparkReader;
  private final SQLMetric nativeFiles;
  private final SQLMetric sparkReaderFiles;
  private final SQLMetric rowGroups;

  SplitOpener(
      ScanSettings settings,
      ScanColumns columns,
      Function1<PartitionedFile, Iterator<InternalRow>> sparkReader,
      Map<String, SQLMetric> metrics) {
    this.settings = settings;
    this.columns = columns;
    this.sparkReader = sparkReader;
    nativeFiles = requireNonNull(metrics.get(ParquetScans.NATIVE_FILES));
    sparkReaderFiles = requireNonNull(metrics.get(ParquetScans.SPARK_READER_FILES));
    rowGroups = requireNonNull(metrics.get(ParquetScans.ROW_GROUPS));
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's own way of passing batches through its scan.
  public Iterator<InternalRow> apply(PartitionedFile split) {
    return (Iterator<InternalRow>) open(split);
  }

  private Iterator<?> open(PartitionedFile split) {
    try {
      NativeSplit opened = NativeSplit.open(split, settings, columns);
      nativeFiles.add(1L);
      rowGroups.add((long) opened.rowGroupCount());
      return opened;
    } catch (NeedsSparkReader | IOException | RuntimeException reason) {
      // If the file is missing or damaged, Spark's reader is the one to say so.
      LOG.info("Spark's reader takes {}: {}", split.urlEncodedPath(), reason.toString());
    }
    SparkReaderSplit opened = new SparkReaderSplit(sparkReader.apply(split), split, columns);
    sparkReaderFiles.add(1L);
    return opened;
  }
}
