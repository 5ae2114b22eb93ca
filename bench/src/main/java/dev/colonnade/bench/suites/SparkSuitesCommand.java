package dev.colonnade.bench.suites;

import dev.colonnade.bench.launch.Workspace;
import dev.colonnade.bench.suites.SuiteRunner.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "spark-suites",
    hidden = true,
    description = "Runs Spark's own tests with the plugin on.")
public final class SparkSuitesCommand implements Callable<Integer> {
  private static final String PACKAGE = "org.apache.spark.sql.";
  private static final String GOLDEN_SUITE = "SQLQueryTestSuite";
  private static final List<String> GOLDEN_VARIANTS =
      List.of("", " - Scala UDF", " - Grouped Aggregate Pandas UDF", " - Python UDTFs");

  private static final int MIN_NATIVE_PERCENT = 80;

  @Parameters(
      paramLabel = "SUITE",
      description = "Classes under org.apache.spark.sql. Default: those in suites.txt.")
  private List<String> suites = new ArrayList<>();

  @Option(
      names = "--tests",
      split = ",",
      paramLabel = "TEXT",
      description = "Only tests whose names have one of these.")
  private List<String> tests = new ArrayList<>();

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "For files and logs. Default: ${DEFAULT-VALUE}.")
  private Path directory = Workspace.defaultDirectory();

  @Override
  public Integer call() throws IOException, InterruptedException {
    SuiteRunner runner = new SuiteRunner(new Workspace(directory));
    Exclusions exclusions = Exclusions.bundled();
    List<String> chosen = suites.isEmpty() ? Exclusions.entries("suites.txt") : suites;
    System.out.printf("Running %d of Spark's suites without constant folding.%n", chosen.size());
    List<TestResult> results = runner.run(Mode.UNFOLDED, selection(runner, chosen));
    List<TestResult> excluded =
        results.stream().filter(test -> !test.passed() && exclusions.allow(test)).toList();
    List<TestResult> failed =
        results.stream()
            .filter(test -> !test.passed() && !exclusions.allow(test))
            .collect(Collectors.toCollection(ArrayList::new));

    // Many golden files hold errors and limits that only folding gives.
    List<TestResult> recorded =
        again(
            runner, Mode.RECORDING, failed.stream().filter(SparkSuitesCommand::isGolden).toList());
    List<TestResult> compared =
        again(
            runner, Mode.AGAINST_RECORDING, recorded.stream().filter(TestResult::passed).toList());
    int matchedRecording = removePassed(failed, compared);
    failed.replaceAll(
        test ->
            compared.stream()
                .filter(rerun -> rerun.name().equals(test.name()))
                .findFirst()
                .orElse(test));
    // Any other test may have its folding back only if stock Spark needs it too.
    List<TestResult> needFolding =
        again(
                runner,
                Mode.UNFOLDED_ON_STOCK_SPARK,
                failed.stream().filter(test -> !isGolden(test)).toList())
            .stream()
            .filter(stock -> failed.stream().anyMatch(stock::explains))
            .toList();
    int passedFolded = removePassed(failed, again(runner, Mode.FOLDED, needFolding));

    failed.forEach(test -> System.out.println("FAILED " + test.nameAndPlace()));
    results.stream()
        .filter(test -> test.passed() && exclusions.names(test))
        .forEach(test -> System.out.println("EXCLUDED, BUT PASSED " + test.name()));
    System.out.printf(
        "%d tests passed (%d against stock Spark's unfolded output, %d with folding), %d are excluded and %d failed.%n",
        results.size() - excluded.size() - failed.size(),
        matchedRecording,
        passedFolded,
        excluded.size(),
        failed.size());
    return reportNativeShare(runner.counts()) && !results.isEmpty() && failed.isEmpty()
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private static boolean isGolden(TestResult test) {
    return test.suite().equals(PACKAGE + GOLDEN_SUITE);
  }

  private static int removePassed(List<TestResult> failed, List<TestResult> reruns) {
    List<String> passed = reruns.stream().filter(TestResult::passed).map(TestResult::name).toList();
    failed.removeIf(test -> passed.contains(test.name()));
    return passed.size();
  }

  private static List<TestResult> again(SuiteRunner runner, Mode mode, List<TestResult> tests)
      throws IOException, InterruptedException {
    if (tests.isEmpty()) {
      return List.of();
    }
    List<String> selection = new ArrayList<>();
    tests.stream()
        .collect(Collectors.groupingBy(TestResult::suite))
        .forEach(
            (suite, itsTests) -> {
              selection.addAll(List.of("-s", suite));
              itsTests.forEach(test -> selection.addAll(List.of("-t", test.test())));
            });
    System.out.printf(
        "Running %d tests again: %s.%n",
        tests.size(), mode.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    return runner.run(mode, selection);
  }

  private List<String> selection(SuiteRunner runner, List<String> chosen) throws IOException {
    List<String> selection = new ArrayList<>();
    for (String suite : chosen) {
      selection.addAll(List.of("-s", PACKAGE + suite));
      if (suite.equals(GOLDEN_SUITE)) {
        goldenFiles(runner.goldenInputs()).forEach(name -> selection.addAll(List.of("-t", name)));
      } else {
        tests.forEach(text -> selection.addAll(List.of("-z", text)));
      }
    }
    return selection;
  }

  /**
   * Each names a test, by itself or with one kind of function. The suite skips Python's if that is
   * missing. Its other tests run the same files with other kinds of UDF, or only analyze them.
   */
  private List<String> goldenFiles(Path inputs) throws IOException {
    try (Stream<Path> files = Files.walk(inputs)) {
      return files
          .map(file -> inputs.relativize(file).toString())
          .filter(name -> name.endsWith(".sql"))
          .filter(name -> tests.isEmpty() || tests.stream().anyMatch(name::contains))
          .flatMap(name -> GOLDEN_VARIANTS.stream().map(name::concat))
          .sorted()
          .toList();
    }
  }

  private static boolean reportNativeShare(Path counts) throws IOException {
    long queries = 0;
    long nativeQueries = 0;
    for (String line : Files.readAllLines(counts)) {
      queries += Long.parseLong(line.substring(0, line.indexOf(' ')));
      nativeQueries += Long.parseLong(line.substring(line.indexOf(' ') + 1));
    }
    System.out.printf(
        "Of %d queries that ran a job, %d ran native operators. At least %d%% must.%n",
        queries, nativeQueries, MIN_NATIVE_PERCENT);
    return nativeQueries * 100 >= queries * MIN_NATIVE_PERCENT;
  }
}
