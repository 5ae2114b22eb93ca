package dev.colonnade.bench;

import dev.colonnade.bench.launch.Workspace;
import dev.colonnade.bench.tpc.Suite;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "generate", description = "Makes the TPC-H data, and prints where each table is.")
final class GenerateCommand implements Callable<Integer> {
  @Mixin private final DataOptions data = new DataOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec spec;

  @Override
  public Integer call() throws IOException, InterruptedException {
    data.validate(spec.commandLine(), true);
    Suite.TPCH
        .tables(data.scale, new Workspace(data.directory))
        .values()
        .forEach(System.out::println);
    return ExitCode.OK;
  }
}
