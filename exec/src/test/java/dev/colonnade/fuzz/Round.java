package dev.colonnade.fuzz;

import static dev.colonnade.fuzz.RandomValues.pick;

import dev.colonnade.Settings;
import dev.colonnade.engine.NativeLibrary;
import dev.colonnade.testing.SqlHarness;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The random settings and tables that a run of queries shares. */
final class Round {
  private final SqlHarness sql;
  private final Map<String, Object> settings = new LinkedHashMap<>();
  private final Map<String, RandomTable> tables = new LinkedHashMap<>();

  Round(SqlHarness sql, Random random) {
    this.sql = sql;
    boolean ansi = random.nextBoolean();
    settings.put("spark.sql.ansi.enabled", ansi);
    settings.put("spark.sql.adaptive.enabled", random.nextBoolean());
    settings.put("spark.sql.autoBroadcastJoinThreshold", pick(random, List.of("-1", "10m")));
    settings.put(
        "spark.sql.session.timeZone",
        pick(random, List.of("UTC", "America/Los_Angeles", "America/Sao_Paulo", "Asia/Kathmandu")));
    settings.forEach(sql::set);
    // One round in five has the planner's default, and the rest all that can run natively.
    if (random.nextInt(5) == 0) {
      sql.weighCosts();
    } else {
      sql.set(Settings.DISABLE, "CostFallback");
    }
    settings.put(Settings.DISABLE, sql.spark().conf().get(Settings.DISABLE));
    NativeLibrary.narrowInstructionSet(random.nextInt(3));
    double edgeShare = ansi ? pick(random, List.of(0.0, 0.0, 0.02, 0.3)) : 0.3;
    // With more rows than this, nearly every ANSI query would fail at once on so many edge values.
    List<Integer> rowCounts =
        ansi && edgeShare > 0.1 ? List.of(1, 1, 3) : List.of(1, 20, 65, 300, 300, 4500);
    for (String name : List.of("t1", "t2")) {
      use(name, RandomTable.make(random, edgeShare, rowCounts));
    }
  }

  /** Halves the query's tables for as long as the symptom stays, and looks at the result. */
  <T> T onFewestRows(Phrase query, BooleanSupplier hasSymptom, Supplier<T> look) {
    Map<String, RandomTable> whole = new LinkedHashMap<>(tables);
    whole.keySet().stream().filter(query.sql()::contains).forEach(name -> shrink(name, hasSymptom));
    T seen = look.get();
    whole.forEach(this::use);
    return seen;
  }

  boolean readsCache(Phrase query) {
    return tables.entrySet().stream()
        .anyMatch(table -> table.getValue().cached() && query.sql().contains(table.getKey()));
  }

  String describe(Phrase query) {
    StringBuilder text = new StringBuilder(settings + " on " + NativeLibrary.instructionSet());
    tables.forEach(
        (name, table) -> {
          if (query.sql().contains(name)) {
            text.append(
                "%n%s (%s), %d rows, cached: %b, from %s"
                    .formatted(
                        name,
                        table.schema(),
                        table.rows().size(),
                        table.cached(),
                        table.rows().stream().limit(2).toList()));
          }
        });
    return text.toString();
  }

  private void shrink(String name, BooleanSupplier hasSymptom) {
    RandomTable table = tables.get(name);
    for (RandomTable half : table.halves().toList()) {
      use(name, half);
      if (hasSymptom.getAsBoolean()) {
        shrink(name, hasSymptom);
        return;
      }
    }
    use(name, table);
  }

  private void use(String name, RandomTable table) {
    tables.put(name, table);
    table.register(sql, name);
  }
}
