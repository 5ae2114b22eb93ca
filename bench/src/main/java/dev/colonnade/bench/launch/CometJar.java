package dev.colonnade.bench.launch;

import java.io.IOException;
import java.nio.file.Path;

/** Fetches the peer through Maven when a benchmark first needs it. No module depends on it. */
final class CometJar {
  private static final String ARTIFACT = "comet-spark-spark4.1_2.13";
  private static final String VERSION = "1.2.0";

  private CometJar() {}

  static Path fetch(Workspace workspace) throws IOException, InterruptedException {
    String name = ARTIFACT + "-" + VERSION;
    return workspace.cache().get(name, CometJar::download).resolve(name + ".jar");
  }

  private static void download(Path directory) throws IOException, InterruptedException {
    String coordinates = "org.apache.datafusion:" + ARTIFACT + ":" + VERSION;
    System.out.printf("Downloading %s, once%n", coordinates);
    Process maven =
        new ProcessBuilder(
                "mvn",
                "--batch-mode",
                "--quiet",
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
                "-Dartifact=" + coordinates,
                "-DoutputDirectory=" + directory)
            .directory(directory.toFile())
            .inheritIO()
            .start();
    if (maven.waitFor() != 0) {
      throw new BenchException(
          "Maven could not download " + coordinates + "; --engines spark,colonnade needs no peer");
    }
  }
}
