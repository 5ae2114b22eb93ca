package dev.colonnade.bench;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.launch.Size;
import dev.colonnade.bench.report.Strictness;
import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.BlockFile;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "pressure", description = "Large joins, sorts and aggregates in little memory.")
final class PressureCommand extends BlockFileCommand {
  PressureCommand() {
    engines.names.remove(Engine.COMET_TUNED);
    engines.heap = Size.parse("1g");
    engines.offHeap = Size.parse("128m");
    engines.bytesPerQuery = true;
  }

  @Override
  List<Block> allBlocks() throws IOException {
    return BlockFile.bundled("pressure.sql");
  }

  @Override
  void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException {
    sitting.run("Memory pressure", blocks, engines.offHeap, Strictness.PEERS_MAY_FAIL);
  }
}
