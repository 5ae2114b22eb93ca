package dev.colonnade.bench;

import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.launch.Size;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "A few TPC-H queries on stock Spark and on Colonnade.")
final class DemoCommand extends TpchCommand {
  DemoCommand() {
    queries = new ArrayList<>(List.of(1, 3, 6, 9, 18));
    engines.names = new ArrayList<>(List.of(Engine.SPARK, Engine.COLONNADE));
    engines.heap = Size.parse("2g");
    engines.offHeap = Size.parse("2g");
  }
}
