package dev.colonnade.planner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.substrait.ExpressionTranslator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SupportPageTest {
  @Test
  void listsWhatThePlannersTablesHave() throws IOException {
    String page = Files.readString(Path.of("../docs/compatibility.md")).replaceAll("\\s+", " ");
    assertThat(page)
        .contains(
            "Operators: " + names(OperatorTable.operators()) + ".",
            "Expressions: " + names(ExpressionTranslator.expressionsWithKernels()) + ".");
  }

  private static String names(Set<Class<?>> classes) {
    return classes.stream()
        .map(type -> type.getSimpleName().replaceFirst("Exec$", ""))
        .sorted()
        .collect(Collectors.joining(", "));
  }
}
