package dev.colonnade.bench.worker;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.colonnade.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/**
 * The directory through which a worker gets its workload and returns results. Each result appears
 * whole as soon as its block ends, so a crash loses only the block that caused it.
 */
public record WorkerFiles(Path directory) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public void writeWorkload(Workload workload) throws IOException {
    JSON.writeValue(directory.resolve("workload.json").toFile(), workload);
  }

  Workload readWorkload() throws IOException {
    return JSON.readValue(directory.resolve("workload.json").toFile(), Workload.class);
  }

  /** Tells a crash in the first block from an engine that can't start. */
  void markStarted() throws IOException {
    Files.createFile(directory.resolve("started"));
  }

  public boolean started() {
    return Files.exists(directory.resolve("started"));
  }

  void writeResult(int blockIndex, BlockResult result) throws IOException {
    Path partial = directory.resolve("partial.json");
    JSON.writeValue(partial.toFile(), result);
    Files.move(partial, resultFile(blockIndex), StandardCopyOption.ATOMIC_MOVE);
  }

  /** The results of the blocks that ended, in the workload's order. */
  public List<BlockResult> readResults() throws IOException {
    List<BlockResult> results = new ArrayList<>();
    while (Files.exists(resultFile(results.size()))) {
      results.add(JSON.readValue(resultFile(results.size()).toFile(), BlockResult.class));
    }
    return results;
  }

  private Path resultFile(int blockIndex) {
    return directory.resolve("result-" + blockIndex + ".json");
  }
}
