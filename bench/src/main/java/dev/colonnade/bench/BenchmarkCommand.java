package dev.colonnade.bench;

import dev.colonnade.bench.tpc.Suite;
import dev.colonnade.bench.workload.Block;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that compares engines. All input is checked before anything slow starts. */
abstract class BenchmarkCommand implements Callable<Integer> {
  @Mixin final DataOptions data = new DataOptions();
  @Mixin final EngineOptions engines = new EngineOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec spec;

  /**
   * Checks the command's own options, and returns what to run.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  abstract List<Block> blocks() throws IOException;

  abstract void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException;

  /** Whose tables the blocks read. */
  Suite suite() {
    return Suite.TPCH;
  }

  /** Whether the blocks can't do without the TPC-H tables. */
  boolean needsTables() {
    return true;
  }

  @Override
  public final Integer call() throws IOException, InterruptedException {
    CommandLine command = spec.commandLine();
    data.validate(command, needsTables());
    engines.validate(command);
    List<Block> blocks;
    try {
      blocks = blocks();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command, e.getMessage(), e);
    }
    Sitting sitting = new Sitting(suite(), data, engines);
    run(sitting, blocks);
    return sitting.finish() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
