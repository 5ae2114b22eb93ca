package dev.colonnade.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.bench.answer.Answer;
import dev.colonnade.bench.launch.Engine;
import dev.colonnade.bench.launch.Size;
import dev.colonnade.bench.worker.BlockResult;
import dev.colonnade.bench.workload.Block;
import java.io.StringReader;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ReportTest {
  private static final Answer ONE = row("1");
  private static final Answer TWO = row("2");
  private static final Answer ERROR = Answer.failed("UNABLE_TO_ACQUIRE_MEMORY", "no memory");

  @Test
  void comparesWithTheFastestPeerBlockByBlock() {
    Map<Engine, Map<String, BlockResult>> times = new EnumMap<>(Engine.class);
    times.put(Engine.SPARK, Map.of("a", took(8, ONE), "b", took(2, ONE)));
    times.put(Engine.COMET, Map.of("a", took(4, ONE), "b", took(16, ONE)));
    times.put(Engine.COLONNADE, Map.of("a", took(1, ONE), "b", took(2, ONE)));
    Results results =
        new Results(List.of(block("a"), block("b")), times, Strictness.ALL_MUST_FINISH);

    assertThat(results.passed()).isTrue();
    assertThat(render(results))
        .contains("| a | 8.00 | 4.00 | 1.00 | 8.00x | 4.00x | 4.00x | match | yes |")
        .contains("| total | 10.00 | 20.00 | 3.00 | 3.33x | 6.67x | 2.00x |")
        .contains("| geometric mean | 4.00 | 8.00 | 1.41 | 2.83x | 5.66x | 2.00x |");
  }

  @Test
  void aWrongAnswerAlwaysFails() {
    for (Strictness strictness : Strictness.values()) {
      Results results = results(strictness, ONE, ONE, TWO);
      assertThat(results.passed()).isFalse();
      assertThat(render(results))
          .contains("MISMATCH", "a on colonnade: differs from spark: expected [1] but got [2]");
    }
  }

  @Test
  void whenSparkFailsTheNextEngineIsTheReference() {
    Results results = results(Strictness.PEERS_MAY_FAIL, ERROR, ONE, ONE);
    assertThat(results.passed()).isTrue();
    assertThat(render(results)).contains("| a | failed |", "match comet", "a on spark: no memory");
    assertThat(results(Strictness.PEERS_MAY_FAIL, ERROR, ONE, TWO).passed()).isFalse();
  }

  @Test
  void strictnessDecidesWhichErrorsFail() {
    assertThat(results(Strictness.ALL_MUST_FINISH, ERROR, ERROR, ERROR).passed()).isFalse();
    assertThat(results(Strictness.PEERS_MAY_FAIL, ONE, ONE, ERROR).passed()).isFalse();
    assertThat(results(Strictness.ERRORS_ARE_ANSWERS, ERROR, ERROR, ERROR).passed()).isTrue();
    assertThat(results(Strictness.ERRORS_ARE_ANSWERS, ERROR, ERROR, ONE).passed()).isFalse();
  }

  @Test
  void chartLeavesAGapWhereAnEngineFailed() throws Exception {
    TreeMap<Size, Results> byLimit = new TreeMap<>();
    byLimit.put(Size.parse("1g"), results(Strictness.PEERS_MAY_FAIL, ONE, ONE, ONE));
    byLimit.put(Size.parse("256m"), results(Strictness.PEERS_MAY_FAIL, ERROR, ONE, ONE));
    String svg = new MemorySweep(byLimit).svg("a < b");

    Document chart =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(svg)));
    assertThat(chart.getElementsByTagName("circle").getLength()).isEqualTo(5);
    assertThat(svg).containsOnlyOnce("failed").containsSubsequence(">256m<", ">1g<");
  }

  private static Results results(
      Strictness strictness, Answer spark, Answer comet, Answer colonnade) {
    Map<Engine, Map<String, BlockResult>> byEngine = new EnumMap<>(Engine.class);
    byEngine.put(Engine.SPARK, Map.of("a", took(1, spark)));
    byEngine.put(Engine.COMET, Map.of("a", took(1, comet)));
    byEngine.put(Engine.COLONNADE, Map.of("a", took(1, colonnade)));
    return new Results(List.of(block("a")), byEngine, strictness);
  }

  private static String render(Results results) {
    return Report.render("title", results, false).replaceAll(" +", " ");
  }

  private static Block block(String name) {
    return new Block(name, Map.of(), List.of("SELECT 1"));
  }

  private static BlockResult took(double seconds, Answer answer) {
    return new BlockResult("", seconds, List.of(answer), BlockResult.Usage.NONE, List.of(), null);
  }

  private static Answer row(String value) {
    return new Answer(List.of("int"), List.of(List.of(value)), List.of(), null);
  }
}
