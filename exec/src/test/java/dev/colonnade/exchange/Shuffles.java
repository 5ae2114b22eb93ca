package dev.colonnade.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the shuffle's tests ask of a finished query. */
final class Shuffles {
  private Shuffles() {}

  /** Asserts that there are exchanges and that all are ours, and returns the topmost. */
  static ColonnadeShuffleExchange assertColumnar(Outcome outcome) {
    assertThat(outcome.rethrow().sparkOperators()).doesNotContain("ShuffleExchangeExec");
    outcome.assertHas("ColonnadeShuffleExchange");
    return nodes(outcome, ColonnadeShuffleExchange.class).get(0);
  }

  static <T> List<T> nodes(Outcome outcome, Class<T> type) {
    return outcome.nodes().stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** The shuffle's files with this suffix, anywhere under the directory. */
  static List<Path> files(Path directory, int shuffleId, String suffix) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(
              file -> file.getFileName().toString().startsWith("shuffle_" + shuffleId + "_"))
          .filter(file -> file.toString().endsWith(suffix))
          .toList();
    }
  }
}
