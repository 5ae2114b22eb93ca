package dev.colonnade.bench;

import dev.colonnade.bench.launch.Installation;
import dev.colonnade.bench.report.Strictness;
import dev.colonnade.bench.tpch.TpchQueries;
import dev.colonnade.bench.workload.Block;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "tpch", description = "The TPC-H queries.")
class TpchCommand extends BenchmarkCommand {
  @Option(
      names = "--queries",
      split = ",",
      paramLabel = "N",
      description = "Default: ${DEFAULT-VALUE}.")
  List<Integer> queries =
      new ArrayList<>(IntStream.rangeClosed(1, TpchQueries.COUNT).boxed().toList());

  TpchCommand() {
    data.scale = BigDecimal.ONE;
    engines.runs = 2;
  }

  @Override
  List<Block> blocks() throws IOException {
    for (int query : queries) {
      if (query < 1 || query > TpchQueries.COUNT) {
        throw new IllegalArgumentException(
            "--queries: TPC-H has queries 1 to " + TpchQueries.COUNT + ", not " + query);
      }
    }
    return TpchQueries.read(
        Installation.locate().sparkTestsJar(), queries.stream().distinct().toList());
  }

  @Override
  void run(Sitting sitting, List<Block> blocks) throws IOException, InterruptedException {
    sitting.run("TPC-H", blocks, engines.offHeap, Strictness.ALL_MUST_FINISH);
  }
}
