package dev.colonnade.bench;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.report.Strictness;
import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.BlockFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "fallback", description = "Plans that alternate between Spark's and native work.")
final class FallbackCommand extends BlockFileCommand {
  FallbackCommand() {
    data.scale = BigDecimal.ONE;
    engines.names = new ArrayList<>(List.of(Engine.SPARK, Engine.COLONNADE));
    engines.runs = 5;
  }

  @Override
  List<Block> allBlocks() throws IOException {
    return BlockFile.bundled("fallback.sql");
  }

  @Override
  void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException {
    // Or the engine that has allocated less so far would pay to grow its heap in Spark's own code.
    engines.javaOptions.add("-Xms" + engines.heap + " -XX:+AlwaysPreTouch");
    sitting.run("Fallback", blocks, engines.offHeap, Strictness.ALL_MUST_FINISH);
  }
}
