package dev.colonnade.bench;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.report.Strictness;
import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.BlockFile;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "shuffle", description = "Shuffles of every kind, at 200 to 10,000 partitions.")
final class ShuffleCommand extends BlockFileCommand {
  ShuffleCommand() {
    engines.names.remove(Engine.COMET);
    engines.bytesPerQuery = true;
  }

  @Override
  List<Block> allBlocks() throws IOException {
    return BlockFile.bundled("shuffle.sql");
  }

  @Override
  void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException {
    sitting.run("Shuffle", blocks, engines.offHeap, Strictness.ALL_MUST_FINISH);
  }
}
