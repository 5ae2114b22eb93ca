package dev.colonnade.bench;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.launch.Size;
import dev.colonnade.bench.report.Strictness;
import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.BlockFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "stress", description = "Awkward data, such as 1 MiB strings, in little memory.")
final class StressCommand extends BlockFileCommand {
  StressCommand() {
    data.scale = BigDecimal.ZERO;
    engines.names = new ArrayList<>(List.of(Engine.SPARK, Engine.COLONNADE));
    engines.master = "local[2]";
    engines.heap = Size.parse("1g");
    engines.offHeap = Size.parse("64m");
    engines.bytesPerQuery = true;
  }

  @Override
  boolean needsTables() {
    return false;
  }

  @Override
  List<Block> allBlocks() throws IOException {
    return BlockFile.bundled("stress.sql");
  }

  @Override
  void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException {
    sitting.run("Stress", blocks, engines.offHeap, Strictness.PEERS_MAY_FAIL);
  }
}
