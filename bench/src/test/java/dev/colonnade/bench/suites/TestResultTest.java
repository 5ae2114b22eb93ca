package dev.colonnade.bench.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestResultTest {
  @TempDir Path reports;

  private TestResult failure(String suite, String test, String message, String trace)
      throws IOException {
    Files.writeString(
        reports.resolve("report.xml"),
        "<testsuite><testcase classname='a.%s' name='%s'><failure message='%s'>%s</failure></testcase></testsuite>"
            .formatted(suite, test, message, trace));
    return TestResult.readAll(reports).get(0);
  }

  private TestResult golden(int query) throws IOException {
    return failure(
        "SQLQueryTestSuite", "explain.sql", "No match for query #%d x".formatted(query), "");
  }

  private TestResult joinTest(String message, int line) throws IOException {
    return failure(
        "JoinSuite",
        "test SortMergeJoin (with spill)",
        message,
        "at f(JoinSuite.scala:%d)".formatted(line));
  }

  @Test
  void anExcludedTestMayFailInOnePlaceOnly() throws IOException {
    assertThat(Exclusions.bundled().tests())
        .allMatch(entry -> entry.matches(".* @ (line |query #)\\d+"));
    assertThat(List.of(golden(6), golden(5), joinTest("", 827), joinTest("", 828)))
        .map(Exclusions.bundled()::allow)
        .containsExactly(true, false, true, false);
  }

  @Test
  void stockSparkExplainsOnlyTheSameFailure() throws IOException {
    assertThat(joinTest("a#1", 9).explains(joinTest("a#2", 9))).isTrue();
    assertThat(joinTest("a", 9).explains(joinTest("b", 9))).isFalse();
    assertThat(golden(9).explains(golden(9))).isTrue();
    assertThat(golden(9).explains(golden(10))).isFalse();
  }
}
