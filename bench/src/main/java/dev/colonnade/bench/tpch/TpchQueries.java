package dev.colonnade.bench.tpch;

import dev.colonnade.bench.workload.Block;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the TPC-H queries that Spark ships in the tests jar of its SQL module. */
public final class TpchQueries {
  public static final int COUNT = 22;

  private TpchQueries() {}

  public static List<Block> read(Path sparkTestsJar, List<Integer> numbers) throws IOException {
    List<Block> queries = new ArrayList<>();
    try (FileSystem jar = FileSystems.newFileSystem(sparkTestsJar)) {
      for (int number : numbers) {
        String name = "q" + number;
        String text = Files.readString(jar.getPath("tpch", name + ".sql"));
        String sql = text.replaceAll("(?m)^--.*$", "").strip();
        queries.add(new Block(name, Map.of(), List.of(sql)));
      }
    }
    return queries;
  }
}
