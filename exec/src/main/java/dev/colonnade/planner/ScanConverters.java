package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.scan.ParquetScans;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import io.substrait.proto.ReadRel;
import io.substrait.proto.Rel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.jdk.javaapi.CollectionConverters;

/** The converters of the operators that read files. */
final class ScanConverters {
  private ScanConverters() {}

  static List<OperatorConverter<?>> all() {
    return List.of(new FileScanConverter());
  }

  private static final class FileScanConverter
      implements OperatorConverter<FileSourceScanExec>, RelTranslator<FileSourceScanExec> {
    private static final long serialVersionUID = 1L;

    @Override
    public Class<FileSourceScanExec> operator() {
      return FileSourceScanExec.class;
    }

    @Override
    public Conversion convert(FileSourceScanExec node, Demand demand, Planner planner) {
      return ParquetScans.refusal(node)
          .<Conversion>map(Conversion.Refused::new)
          .orElseGet(() -> planner.operator(node, this, demand, demand));
    }

    @Override
    public Relation translate(FileSourceScanExec node, NodeContext context) {
      List<Attribute> output = Scala.list(node.output());
      ReadRel.Builder read =
          context.read("parquet", ParquetScans.sources(node, context.metrics()), output);
      return new Relation(Rel.newBuilder().setRead(read).build(), output);
    }

    /** Spark's node counts the files and partitions as it lists them. */
    @Override
    public Map<String, SQLMetric> extraMetrics(FileSourceScanExec node) {
      Map<String, SQLMetric> metrics =
          new HashMap<>(CollectionConverters.asJava(node.driverMetrics()));
      metrics.putAll(ParquetScans.createMetrics(node.relation().sparkSession().sparkContext()));
      return metrics;
    }
  }
}
