package dev.colonnade.bench.worker;

import dev.colonnade.bench.answer.Answer;
import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;

/**
 * The application that every engine runs. It knows nothing of engines: they differ only in what
 * they are submitted with. Progress goes to standard output, and final plans to the log.
 */
public final class Worker {
  private Worker() {}

  /** Takes the directory of its {@link WorkerFiles}. */
  public static void main(String[] args) throws IOException, TimeoutException {
    WorkerFiles files = new WorkerFiles(Path.of(args[0]));
    Workload workload = files.readWorkload();
    Watchdog watchdog = new Watchdog(Duration.ofSeconds(workload.timeoutSeconds()));
    SparkSession spark = SparkSession.builder().getOrCreate();
    try {
      workload
          .tables()
          .forEach((name, path) -> spark.read().parquet(path).createOrReplaceTempView(name));
      files.markStarted();
      BlockRunner runner = new BlockRunner(spark, watchdog);
      for (int i = 0; i < workload.blocks().size(); i++) {
        Block block = workload.blocks().get(i);
        System.err.printf("%n==== %s ====%n", block.name());
        BlockResult result = runner.run(block, workload.runs());
        if (spark.sparkContext().isStopped()) {
          // Leave this block without a result, and the rest to a fresh JVM.
          return;
        }
        runner.executedPlans().forEach(plan -> System.err.println(plan.treeString()));
        files.writeResult(i, result);
        if (!block.onlyChangesSettings()) {
          System.out.printf("  %-28s %s%n", block.name(), progress(result));
        }
      }
    } finally {
      spark.stop();
    }
  }

  private static String progress(BlockResult result) {
    if (result.breakdown() != null) {
      return result.breakdown();
    }
    Answer.Failure failure = result.firstFailure();
    return "%7.2f s%s"
        .formatted(result.seconds(), failure == null ? "" : "  " + failure.condition());
  }
}
