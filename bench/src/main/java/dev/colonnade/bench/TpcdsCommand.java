package dev.colonnade.bench;

import dev.colonnade.bench.tpc.Suite;
import picocli.CommandLine.Command;

@Command(name = "tpcds", description = "The TPC-DS queries.")
final class TpcdsCommand extends SuiteCommand {
  @Override
  Suite suite() {
    return Suite.TPCDS;
  }
}
