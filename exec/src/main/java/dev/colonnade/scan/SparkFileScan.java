package dev.colonnade.scan;

import java.io.Serializable;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import scala.Function1;
import scala.collection.Iterator;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map$;

/**
 * Takes Spark's own file scan apart, on the driver. Its RDD is kept, with another reader put in, so
 * splits, buckets, pruning, locality, input metrics, missing files, the current file's name and the
 * wording of errors all stay Spark's.
 */
final class SparkFileScan {
  /** Reads a split. As in Spark, the iterator's elements may be batches in spite of their type. */
  interface Reader extends Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {}

  private final FileSourceScanExec scan;
  private final FileScanRDD files;

  SparkFileScan(FileSourceScanExec scan) {
    this.scan = scan;
    files = (FileScanRDD) scan.inputRDD();
  }

  ScanColumns columns() {
    return new ScanColumns(
        scan.requiredSchema(),
        scan.relation().partitionSchema(),
        files.metadataColumns(),
        files.org$apache$spark$sql$execution$datasources$FileScanRDD$$metadataExtractors);
  }

  /** Its rows have the data and partition columns, and no metadata columns. */
  Function1<PartitionedFile, Iterator<InternalRow>> reader() {
    return files.org$apache$spark$sql$execution$datasources$FileScanRDD$$readFunction;
  }

  RDD<InternalRow> withReader(Reader reader) {
    return new FileScanRDD(
        scan.relation().sparkSession(),
        reader,
        files.filePartitions(),
        files.readSchema(),
        List$.MODULE$.empty(),
        Map$.MODULE$.empty(),
        new FileSourceOptions(scan.relation().options()));
  }
}
