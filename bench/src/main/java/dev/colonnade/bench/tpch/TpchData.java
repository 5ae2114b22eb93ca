package dev.colonnade.bench.tpch;

import dev.colonnade.bench.launch.BenchException;
import dev.colonnade.bench.launch.Installation;
import dev.colonnade.bench.launch.SparkApplication;
import dev.colonnade.bench.launch.SparkSubmitter;
import dev.colonnade.bench.launch.Workspace;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds a TPC-H data set in the workspace, and generates it the first time. */
public final class TpchData {
  /** The generator's text pool alone takes 300 MiB, and each core buffers a row group. */
  private static final String GENERATOR_HEAP = "3g";

  private static final int MAX_GENERATOR_CORES = 8;

  private TpchData() {}

  /** Returns the directory of each table, by its name. */
  public static Map<String, String> tables(BigDecimal scale, Workspace workspace)
      throws IOException, InterruptedException {
    String factor = scale.stripTrailingZeros().toPlainString();
    Path directory =
        workspace.cache().get("tpch-sf" + factor, output -> generate(factor, output, workspace));
    Map<String, String> tables = new LinkedHashMap<>();
    for (TpchTable<?> table : TpchTable.getTables()) {
      tables.put(table.getTableName(), directory.resolve(table.getTableName()).toString());
    }
    return tables;
  }

  private static void generate(String factor, Path output, Workspace workspace)
      throws IOException, InterruptedException {
    System.out.printf("Generating TPC-H at scale %s, once, in %s%n", factor, output.getParent());
    int cores = Math.min(MAX_GENERATOR_CORES, Runtime.getRuntime().availableProcessors());
    SparkApplication generator =
        new SparkApplication(
            TpchGenerator.class,
            List.of(factor, output.toString()),
            "local[" + cores + "]",
            GENERATOR_HEAP,
            Map.of(),
            List.of(),
            List.of());
    Path log = workspace.newLog("generate", ".log");
    if (new SparkSubmitter(Installation.locate(), null, workspace).run(generator, log) != 0) {
      throw new BenchException("Generating TPC-H data failed; see " + log);
    }
  }
}
