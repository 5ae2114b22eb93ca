package dev.colonnade.bench.launch;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A main class of the benchmarks' jar, and what to submit it with.
 *
 * @param heap the driver's, as Spark writes sizes
 * @param jars for {@code --jars}
 * @param javaOptions for the driver and the executors
 */
public record SparkApplication(
    Class<?> mainClass,
    List<String> arguments,
    String master,
    String heap,
    Map<String, String> conf,
    List<Path> jars,
    List<String> javaOptions) {}
