package dev.colonnade.bench.suites;

import dev.colonnade.bench.launch.BenchException;
import dev.colonnade.bench.launch.Installation;
import dev.colonnade.bench.launch.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;

/** Runs some of Spark's tests in a JVM of their own. */
final class SuiteRunner {
  private static final String RESOURCES = "sql/core/src/test/resources";

  /** Without constant folding, an expression of literals reaches the engine. */
  enum Mode {
    UNFOLDED,
    UNFOLDED_ON_STOCK_SPARK,
    FOLDED,
    /** Stock Spark writes golden files of its own, without folding. */
    RECORDING,
    AGAINST_RECORDING;

    boolean usesRecording() {
      return this == RECORDING || this == AGAINST_RECORDING;
    }
  }

  private final Workspace workspace;
  private final Path publishedHome;
  private final Path recordedHome;
  private final Path counts;

  SuiteRunner(Workspace workspace) throws IOException, InterruptedException {
    this.workspace = workspace;
    publishedHome = workspace.cache().get("spark-test-home", SuiteRunner::unpackResources);
    recordedHome = workspace.newLog("recorded", "");
    counts = Files.createFile(workspace.newLog("queries", ".txt"));
  }

  Path goldenInputs() {
    return publishedHome.resolve(RESOURCES).resolve("sql-tests/inputs");
  }

  /** What {@link QueryCounter} wrote without folding. */
  Path counts() {
    return counts;
  }

  /** {@code selection} is ScalaTest's arguments for suites and their tests. */
  List<TestResult> run(Mode mode, List<String> selection) throws IOException, InterruptedException {
    Path reports = Files.createDirectory(workspace.newLog("reports", ""));
    Path log = workspace.newLog("suites", ".log");
    System.out.printf("Progress is in %s%n", log);
    Path home = mode.usesRecording() ? recordedHome : publishedHome;
    if (mode == Mode.RECORDING) {
      unpackResources(home);
    }
    List<String> command = command(mode, home, reports);
    command.addAll(selection);
    ProcessBuilder runner =
        new ProcessBuilder(command)
            .directory(home.resolve("sql/core").toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    runner.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    runner.environment().put("SPARK_LOCAL_HOSTNAME", "localhost");
    runner.environment().put("SPARK_TESTING", "1");
    runner.environment().put("SPARK_GENERATE_GOLDEN_FILES", mode == Mode.RECORDING ? "1" : "0");
    runner.start().waitFor();

    int suites = Collections.frequency(selection, "-s");
    if (!Files.readString(log).contains("Suites: completed " + suites + ", aborted 0")) {
      throw new BenchException("Not every suite ran to its end: see " + log);
    }
    return TestResult.readAll(reports);
  }

  private List<String> command(Mode mode, Path home, Path reports) throws IOException {
    Installation installation = Installation.locate();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    if (mode == Mode.UNFOLDED) {
      command.add("-Dspark.extraListeners=" + QueryCounter.class.getName());
      command.add("-D" + QueryCounter.FILE_PROPERTY + "=" + counts);
    } else if (mode == Mode.RECORDING) {
      // Groups then come in the order of their first rows, as ours do, which settles ties under
      // ORDER BY.
      command.add("-Dspark.sql.codegen.aggregate.map.twolevel.enabled=false");
    }
    command.addAll(
        List.of(
            "-ea",
            "-Xss4m",
            "-Xmx4g",
            // Tests are short, so the optimizing compiler would cost more than it saves.
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=240m",
            "-XX:+UseSerialGC",
            "-Dlog4j2.configurationFile=dev/colonnade/bench/log4j2-errors.properties",
            "-Dspark.testing=true",
            "-Dspark.test.home=" + home,
            "-Dspark.ui.enabled=false",
            "-Dspark.unsafe.exceptionOnMemoryLeak=true",
            "-Dspark.plugins=dev.colonnade.ColonnadePlugin," + SuitePlugin.class.getName(),
            "-Dspark.colonnade.enabled="
                + (mode != Mode.UNFOLDED_ON_STOCK_SPARK && mode != Mode.RECORDING),
            "-Dspark.colonnade.disable=CostFallback",
            "-D" + SuitePlugin.FOLDS_PROPERTY + "=" + (mode == Mode.FOLDED),
            "-cp",
            String.join(
                File.pathSeparator,
                home.resolve(RESOURCES).toString(),
                installation.sparkTestsJar().toString(),
                installation.sparkSuitesClassPath(),
                installation.colonnadeJar().toString(),
                installation.benchJar().toString()),
            "org.scalatest.tools.Runner",
            "-oWDS",
            "-u",
            reports.toString()));
    return command;
  }

  /** Spark's tests look for their files in a checkout of its source. */
  private static void unpackResources(Path home) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Installation.locate().sparkTestsJar());
        Stream<Path> entries = Files.walk(jar.getPath("/"))) {
      for (Path entry : entries.filter(Files::isRegularFile).toList()) {
        if (!entry.toString().endsWith(".class") && !entry.startsWith("/META-INF")) {
          Path copy = home.resolve(RESOURCES + entry);
          Files.createDirectories(copy.resolveSibling(""));
          Files.copy(entry, copy);
        }
      }
    }
  }
}
