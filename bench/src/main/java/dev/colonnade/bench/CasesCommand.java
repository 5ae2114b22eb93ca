package dev.colonnade.bench;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.report.Strictness;
import dev.colonnade.bench.workload.Block;
import dev.colonnade.bench.workload.BlockFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "cases",
    description = {
      "Your own SQL, which must give Spark's rows or Spark's error.",
      "A line '-- name' starts a block, and '-- conf: key=value' holds for it. A statement ends"
          + " with ';' at the end of a line, and NOOP before a query discards its rows. Blocks"
          + " named _like-this set up, and run once. With --scale, the TPC-H tables are there."
    })
final class CasesCommand extends BlockFileCommand {
  @Parameters(paramLabel = "FILE", description = "A file of SQL blocks.")
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private Path file;

  CasesCommand() {
    data.scale = BigDecimal.ZERO;
    engines.names = new ArrayList<>(List.of(Engine.SPARK, Engine.COLONNADE));
  }

  @Override
  boolean needsTables() {
    return false;
  }

  @Override
  List<Block> allBlocks() throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("There is no file " + file);
    }
    return BlockFile.parse(file.toString(), Files.readString(file));
  }

  @Override
  void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException {
    sitting.run(file.toString(), blocks, engines.offHeap, Strictness.ERRORS_ARE_ANSWERS);
  }
}
