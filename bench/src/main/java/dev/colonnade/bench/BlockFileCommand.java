package dev.colonnade.bench;

import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.BlockFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command whose SQL comes from a file of blocks. */
abstract class BlockFileCommand extends BenchmarkCommand {
  @Option(
      names = "--queries",
      split = ",",
      paramLabel = "NAME",
      description = "The blocks to run, besides those that set up. Default: all.")
  private List<String> names = new ArrayList<>();

  abstract List<Block> allBlocks() throws IOException;

  @Override
  final List<Block> blocks() throws IOException {
    return BlockFile.select(allBlocks(), names);
  }
}
