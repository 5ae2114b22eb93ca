package dev.colonnade.bench.suites;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/**
 * Counts the queries that ran a job, and those of them with a native operator. Each application
 * appends a line with the two numbers to the file that a system property names.
 */
public final class QueryCounter extends SparkListener {
  static final String FILE_PROPERTY = "colonnade.suites.counts";

  /** These only hold operators, or convert rows for them. */
  private static final Set<String> SCAFFOLDING =
      Set.of(
          "ColonnadeStage", "ColonnadeColumnarToRow", "ColonnadeRowToColumnar", "ColonnadeImport");

  private final Set<Long> ranJob = new HashSet<>();
  private final Set<Long> ranNatively = new HashSet<>();

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    String query =
        job.properties() == null
            ? null
            : job.properties().getProperty(SQLExecution.EXECUTION_ID_KEY());
    if (query != null) {
      ranJob.add(Long.valueOf(query));
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start && isNative(start.sparkPlanInfo())) {
      ranNatively.add(start.executionId());
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update
        && isNative(update.sparkPlanInfo())) {
      ranNatively.add(update.executionId());
    }
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    ranNatively.retainAll(ranJob);
    try {
      Files.writeString(
          Path.of(System.getProperty(FILE_PROPERTY)),
          ranJob.size() + " " + ranNatively.size() + "\n",
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isNative(SparkPlanInfo node) {
    return (node.nodeName().startsWith("Colonnade") && !SCAFFOLDING.contains(node.nodeName()))
        || node.children().exists(QueryCounter::isNative);
  }
}
