package dev.colonnade.bench.suites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * One test that ran, under its suite's class name.
 *
 * @param failure null if it passed
 */
record TestResult(String suite, String test, @Nullable Failure failure) {
  private static final Pattern GOLDEN_QUERY = Pattern.compile("for (query #\\d+)");
  private static final Pattern SUITE_LINE = Pattern.compile("\\(\\w+Suite\\.scala:(\\d+)\\)");

  /**
   * @param message without the ids of expressions, and up to the number of a golden file's query
   * @param place that query, or else the suite's line
   */
  record Failure(String message, String place) {}

  boolean passed() {
    return failure == null;
  }

  /** The suite's simple name, a colon, and the test's name on one line. */
  String name() {
    return suite.replaceAll(".*\\.", "") + ": " + test.strip().replaceAll("\\s+", " ");
  }

  /** Whether this result of stock Spark's is our very failure. */
  boolean explains(TestResult ours) {
    return name().equals(ours.name()) && failure != null && failure.equals(ours.failure);
  }

  /** As a failed test is listed among the exclusions. */
  String nameAndPlace() {
    return failure == null ? name() : name() + " @ " + failure.place();
  }

  /** Reads a directory of ScalaTest's JUnit reports. */
  static List<TestResult> readAll(Path directory) throws IOException {
    List<TestResult> results = new ArrayList<>();
    try (Stream<Path> reports = Files.list(directory)) {
      for (Path report : reports.sorted().toList()) {
        NodeList tests =
            DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(report.toFile())
                .getElementsByTagName("testcase");
        for (int i = 0; i < tests.getLength(); i++) {
          Element test = (Element) tests.item(i);
          if (!has(test, "skipped")) {
            results.add(
                new TestResult(
                    test.getAttribute("classname"), test.getAttribute("name"), failureOf(test)));
          }
        }
      }
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException("A test report in " + directory + " is unreadable", e);
    }
    return results;
  }

  private static @Nullable Failure failureOf(Element test) {
    Element failure = (Element) test.getElementsByTagName("failure").item(0);
    if (failure == null) {
      return null;
    }
    String message = failure.getAttribute("message");
    Matcher query = GOLDEN_QUERY.matcher(message);
    if (query.find()) {
      return new Failure(message.substring(0, query.end()), query.group(1));
    }
    Matcher line = SUITE_LINE.matcher(failure.getTextContent());
    return new Failure(
        message.replaceAll("#\\d+", "#"), line.find() ? "line " + line.group(1) : "no line");
  }

  private static boolean has(Element test, String child) {
    return test.getElementsByTagName(child).getLength() > 0;
  }
}
