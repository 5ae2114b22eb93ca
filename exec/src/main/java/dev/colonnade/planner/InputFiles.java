package dev.colonnade.planner;

import dev.colonnade.plan.ColonnadeOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * {@code input_file_name()} and its kin ask the thread which file it is reading. Any operator that
 * reads ahead between them and the scan would make them name a later file.
 */
final class InputFiles {
  static final String REASON = "input_file_name() or its kin must see each row as it is read";

  private InputFiles() {}

  static boolean areAskedBy(SparkPlan node) {
    return node.expressions().exists(tree -> tree.exists(InputFiles::asks));
  }

  /** A native scan's batches never span files, and these operators pull one at a time. */
  static boolean stayInStep(SparkPlan converted) {
    return converted instanceof ColonnadeOperator node
        && (node.original() instanceof FileSourceScanExec
            || ((node.original() instanceof ProjectExec || node.original() instanceof FilterExec)
                && stayInStep(node.children().head())));
  }

  private static boolean asks(Expression e) {
    return e instanceof InputFileName
        || e instanceof InputFileBlockStart
        || e instanceof InputFileBlockLength;
  }
}
