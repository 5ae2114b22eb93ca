package dev.colonnade.bench.suites;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The tests that may fail, because they look at Spark's own plan classes or internals. */
record Exclusions(Set<String> tests) {
  static Exclusions bundled() throws IOException {
    return new Exclusions(Set.copyOf(entries("exclusions.txt")));
  }

  /** The lines of a resource that are neither blank nor comments. */
  static List<String> entries(String resource) throws IOException {
    return Resources.readLines(Resources.getResource(Exclusions.class, resource), UTF_8).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .collect(Collectors.toList());
  }

  boolean allow(TestResult result) {
    return tests.contains(result.nameAndPlace());
  }

  boolean names(TestResult result) {
    return tests.stream().anyMatch(entry -> entry.startsWith(result.name() + " @ "));
  }
}
