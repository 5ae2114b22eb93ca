package dev.colonnade.bench;

import picocli.CommandLine.Command;

@Command(name = "tpch", description = "The TPC-H queries.")
class TpchCommand extends SuiteCommand {}
