package dev.colonnade.substrait;

import java.util.Map;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** A plan node that is part of a pipeline. Any other child of one is an input of native batches. */
public interface PipelineNode {
  Relation translate(NodeContext context);

  Demand demand();

  Map<String, SQLMetric> metricsByName();
}
