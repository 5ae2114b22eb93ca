package dev.colonnade.bench.launch;

import com.google.common.base.Joiner;
import com.google.common.io.Resources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.launcher.JavaModuleOptions;
import org.jspecify.annotations.Nullable;

/** Submits applications to the Spark that Maven fetched, or to a Spark distribution. */
public final class SparkSubmitter {
  private final Installation installation;
  private final @Nullable Path sparkHome;
  private final Workspace workspace;

  public SparkSubmitter(Installation installation, @Nullable Path sparkHome, Workspace workspace) {
    this.installation = installation;
    this.sparkHome = sparkHome == null ? null : sparkHome.toAbsolutePath();
    this.workspace = workspace;
  }

  /** Returns the exit status. The application prints to our console, and logs to {@code log}. */
  public int run(SparkApplication application, Path log) throws IOException, InterruptedException {
    Path scratch = workspace.newScratchDirectory();
    try {
      List<String> command = command(application, scratch, log);
      Files.writeString(log, String.join(" ", command) + "\n");
      ProcessBuilder process =
          new ProcessBuilder(command)
              .redirectOutput(ProcessBuilder.Redirect.INHERIT)
              .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
      setEnvironment(process.environment(), application.master(), scratch);
      int status = process.start().waitFor();
      keepExecutorLogs(scratch.resolve("home/work"), log);
      return status;
    } finally {
      FileUtils.deleteQuietly(scratch.toFile());
    }
  }

  private List<String> command(SparkApplication application, Path scratch, Path log)
      throws IOException {
    Path logSettings = scratch.resolve("log4j2.properties");
    Files.write(
        logSettings,
        Resources.toByteArray(Resources.getResource(getClass(), "engine-log4j2.properties")));
    List<String> javaOptions = new ArrayList<>();
    javaOptions.add("-Dlog4j2.configurationFile=" + logSettings);
    javaOptions.add("-XX:ErrorFile=" + log + ".crash-%p");
    // Otherwise the collection before each run shrinks the heap, and the run pays to regrow it.
    javaOptions.add("-XX:MaxHeapFreeRatio=100");
    javaOptions.addAll(application.javaOptions());

    Map<String, String> conf = new LinkedHashMap<>();
    conf.put("spark.driver.memory", application.heap());
    conf.put("spark.driver.extraJavaOptions", quoted(javaOptions));
    conf.put("spark.executor.extraJavaOptions", quoted(javaOptions));
    conf.put("spark.local.dir", scratch.resolve("local").toString());
    conf.put("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString());
    conf.put("spark.ui.enabled", "false");
    conf.putAll(application.conf());

    List<String> command =
        sparkHome == null
            ? javaCommand(application, javaOptions)
            : new ArrayList<>(List.of(sparkHome.resolve("bin/spark-submit").toString()));
    command.addAll(List.of("--master", application.master()));
    command.addAll(List.of("--class", application.mainClass().getName()));
    conf.forEach((key, value) -> command.addAll(List.of("--conf", key + "=" + value)));
    if (!application.jars().isEmpty()) {
      command.addAll(List.of("--jars", Joiner.on(',').join(application.jars())));
    }
    // A copy, so that a build during a long run doesn't change the jar under it.
    command.add(Files.copy(installation.benchJar(), scratch.resolve("bench.jar")).toString());
    command.addAll(application.arguments());
    return command;
  }

  /** Does what the spark-submit script does before it reaches the SparkSubmit class. */
  private List<String> javaCommand(SparkApplication application, List<String> javaOptions)
      throws IOException {
    List<String> classPath = new ArrayList<>(installation.sparkClassPath());
    String extraClassPath = application.conf().get("spark.driver.extraClassPath");
    if (extraClassPath != null) {
      classPath.add(0, extraClassPath);
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath)));
    command.add("-Xmx" + application.heap());
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(javaOptions);
    command.add("org.apache.spark.deploy.SparkSubmit");
    return command;
  }

  private void setEnvironment(Map<String, String> environment, String master, Path scratch)
      throws IOException {
    environment.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
    if (master.startsWith("local")) {
      environment.put("SPARK_LOCAL_IP", "127.0.0.1");
      environment.put("SPARK_LOCAL_HOSTNAME", "localhost");
    }
    if (master.startsWith("local-cluster")) {
      environment.put("SPARK_HOME", linkHome(scratch.resolve("home")).toString());
      environment.put("SPARK_SCALA_VERSION", "2.13");
    } else if (sparkHome != null) {
      environment.put("SPARK_HOME", sparkHome.toString());
    }
  }

  /**
   * A local cluster takes its executors' class path from Spark's home, and works inside it. A home
   * made of links gives it one when there is no distribution, and otherwise keeps that one clean.
   */
  private Path linkHome(Path home) throws IOException {
    Files.createDirectory(home);
    if (sparkHome == null) {
      Path jars = Files.createDirectory(home.resolve("jars"));
      List<String> classPath = installation.sparkClassPath();
      for (int i = 0; i < classPath.size(); i++) {
        Files.createSymbolicLink(jars.resolve(i + ".jar"), Path.of(classPath.get(i)));
      }
    } else {
      for (String directory : List.of("bin", "conf", "jars")) {
        Files.createSymbolicLink(home.resolve(directory), sparkHome.resolve(directory));
      }
    }
    return home;
  }

  private static void keepExecutorLogs(Path workDirectory, Path log) throws IOException {
    if (!Files.isDirectory(workDirectory)) {
      return;
    }
    try (Stream<Path> files = Files.walk(workDirectory)) {
      for (Path file : files.filter(path -> path.endsWith("stderr")).toList()) {
        Path executorId = file.getName(file.getNameCount() - 2);
        Files.copy(file, Path.of(log + ".executor-" + executorId));
      }
    }
  }

  private static String quoted(List<String> options) {
    return options.stream().map(option -> '"' + option + '"').collect(Collectors.joining(" "));
  }
}
