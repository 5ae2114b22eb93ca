package dev.colonnade.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.colonnade.Settings;
import dev.colonnade.engine.NativeLibrary;
import dev.colonnade.plan.ColonnadeStage;
import dev.colonnade.substrait.PipelineBuilder;
import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Random queries over random tables, under random settings, against stock Spark. */
class DifferentialTest {
  private static final long SEED = Long.getLong("colonnade.fuzz.seed", 1);
  private static final int QUERIES = Integer.getInteger("colonnade.fuzz.queries", 30);

  /** A short run has short rounds, so that it still meets several settings. */
  private static final int QUERIES_PER_ROUND = QUERIES < 100 ? 10 : 30;

  /** Where to save each pipeline's plan, for the fuzzer of the engine's plan reader. */
  private static final String PLAN_DIRECTORY = System.getProperty("colonnade.fuzz.plans");

  /** One query in this many has its rows written to Parquet, and read back by stock Spark. */
  private static final int QUERIES_PER_WRITE = 10;

  private static final int ROUNDS_PER_REPORT = 20;
  private static final int MIN_NATIVE_PERCENT = 95;
  private static final int MAX_UNPLANNED_PERCENT = 50;
  private static final int MIN_QUERIES_PER_EXCUSE = 200;
  private static final int MAX_QUERIES_PER_SPILL = 200;
  private static final int MAX_SHRINKING_RUNS = 40;
  private static final int MAX_RACING_RUNS = 20;
  private static final String EXCLUDED_AQE_RULES = "spark.sql.adaptive.optimizer.excludedRules";

  /** The class of SQLSTATEs for a bad value, as opposed to a fault in what read it. */
  private static final String DATA_ERROR_CLASS = "22";

  private static final long POOL_BYTES = 256 << 20;

  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness()
          .with("spark.master", "local[1]")
          .with("spark.default.parallelism", "2")
          .with("spark.buffer.pageSize", "1m")
          .with("spark.sql.datetime.java8API.enabled", "true")
          .withOffHeap(POOL_BYTES + "b");

  private Round round;
  private Grammar grammar;
  private int ran;
  private int ranNatively;
  private int raised;
  private int spilled;
  private int written;
  private int unplanned;
  private int excused;
  private long seed;
  private boolean writes;
  private int shrinkingRuns;

  @AfterEach
  void useTheWidestInstructions() {
    NativeLibrary.narrowInstructionSet(0);
  }

  @Test
  void answersAreSparks() throws IOException {
    SQL.spark()
        .udf()
        .register("spill", (UDF1<Number, Long>) DifferentialTest::spill, DataTypes.LongType);
    grammar = new Grammar();
    List<String> findings = new ArrayList<>();
    // A round depends only on its own seed, so a finding can be run again alone.
    for (seed = SEED; ran < QUERIES; seed++) {
      Random random = new Random(new Random(seed).nextLong());
      round = new Round(SQL, random);
      System.out.println("Round of seed " + seed);
      for (int i = 0; i < QUERIES_PER_ROUND; i++) {
        Phrase query = grammar.make("query", 1 + random.nextInt(3), random);
        writes = i % QUERIES_PER_WRITE == 0;
        Optional<String> found = countedDifference(query);
        if (found.isPresent()) {
          findings.add("Seed %d: %s".formatted(seed, shrunkFinding(query, found.get())));
          System.out.println(findings.get(findings.size() - 1));
          break;
        }
      }
      if (seed % ROUNDS_PER_REPORT == 0) {
        printCounts(findings.size());
      }
    }
    printCounts(findings.size());
    assertThat(findings).isEmpty();
    assertThat(ranNatively).isGreaterThanOrEqualTo(ran * MIN_NATIVE_PERCENT / 100);
    assertThat(written).isPositive();
    assertThat(excused).isLessThanOrEqualTo(1 + ran / MIN_QUERIES_PER_EXCUSE);
    assertThat(spilled).isGreaterThanOrEqualTo(ran / MAX_QUERIES_PER_SPILL);
    assertThat(unplanned).isLessThan(ran * MAX_UNPLANNED_PERCENT / 100);
  }

  private void printCounts(int findings) {
    System.out.printf(
        "From seed %d, %d queries: %d ran native operators, %d spilled, %d were written to Parquet, %d raised an error, %d were excused and %d differed. Spark could not plan %d more.%n",
        SEED, ran, ranNatively, spilled, written, raised, excused, findings, unplanned);
  }

  /** Now and then asks for the whole pool, so that every operator of the task spills. */
  private static Long spill(Number value) {
    if (value != null && value.longValue() % 16 == 1) {
      MemoryConsumer greedy =
          new MemoryConsumer(TaskContext.get().taskMemoryManager(), MemoryMode.OFF_HEAP) {
            @Override
            public long spill(long size, MemoryConsumer trigger) {
              return 0;
            }
          };
      greedy.freeMemory(greedy.acquireMemory(POOL_BYTES));
    }
    return value == null ? null : value.longValue();
  }

  private Optional<String> countedDifference(Phrase query) throws IOException {
    Outcome sparks = onStockSpark(query);
    if (sparks.plan() == null) {
      unplanned++;
      return Optional.empty();
    }
    Outcome ours = onColonnade(query);
    ran++;
    raised += sparks.error() == null ? 0 : 1;
    ranNatively += ours.plan() != null && ours.ranNativeOperators() ? 1 : 0;
    spilled += ours.plan() != null && ours.metric("spillSize") > 0 ? 1 : 0;
    if (PLAN_DIRECTORY != null && ours.error() == null) {
      savePlans(ours);
    }
    Optional<String> found = answerDifference(query, sparks, ours);
    Optional<String> excuse = found.flatMap(any -> excuse(query, sparks, ours));
    if (excuse.isPresent()) {
      excused++;
      System.out.printf("Excused in seed %d, as %s: %s%n", seed, excuse.get(), query.sql());
      return Optional.empty();
    }
    return found.or(() -> writtenDifference(query, sparks));
  }

  /** Why Spark leaves this much open, if it does. */
  private Optional<String> excuse(Phrase query, Outcome sparks, Outcome ours) {
    if (sparks.error() == null && ours.error() == null) {
      return Optional.of("an unordered limit").filter(any -> limitsUnorderedRows(query));
    } else if (sparks.error() != null && ours.error() != null) {
      return Optional.of("another fault").filter(any -> sparkRaisesOurErrorToo(query, ours));
    }
    if (isDueToCaching(query, sparks, ours)) {
      return Optional.of("rows that only the files or only the cache skip");
    }
    return Optional.of("a race").filter(any -> isRace(query, sparks, ours));
  }

  /**
   * A scan of files skips other rows than one of a cache, and so other errors. That is the cause if
   * the engines agree both when they read the files and when they read the cache.
   */
  private boolean isDueToCaching(Phrase query, Outcome sparks, Outcome ours) {
    String uncached = RandomTable.uncached(query.sql());
    Throwable error = sparks.error() != null ? sparks.error() : ours.error();
    return round.readsCache(query)
        && error instanceof SparkThrowable named
        && String.valueOf(named.getSqlState()).startsWith(DATA_ERROR_CLASS)
        && difference(sparks, SQL.run(spark -> spark.sql(uncached))).isEmpty()
        && difference(SQL.onStockSpark(spark -> spark.sql(query.sql())), ours).isEmpty();
  }

  /** Spark's optimizer can lose the ORDER BY of a LIMIT under a correlated subquery. */
  private static boolean limitsUnorderedRows(Phrase query) {
    QueryExecution planned = SQL.spark().sql(query.sql()).queryExecution();
    return planned
            .analyzed()
            .exists(node -> node.expressions().exists(SubqueryExpression::hasCorrelatedSubquery))
        && planned
            .optimizedPlan()
            .exists(node -> node instanceof GlobalLimit && !node.exists(Sort.class::isInstance));
  }

  private static Optional<String> answerDifference(Phrase query, Outcome sparks, Outcome ours) {
    return difference(sparks, ours).or(() -> orderDifference(query, sparks, ours));
  }

  private Optional<String> writtenDifference(Phrase query, Outcome sparks) {
    if (!writes || sparks.error() != null || limitsUnorderedRows(query)) {
      return Optional.empty();
    }
    String path = SQL.directory().resolve("written").toString();
    Dataset<Row> rows = SQL.spark().sql(query.sql());
    rows =
        rows.toDF(
            IntStream.range(0, rows.columns().length)
                .mapToObj(i -> "c" + i)
                .toArray(String[]::new));
    StructType schema = rows.schema();
    try {
      rows.write().mode(SaveMode.Overwrite).parquet(path);
    } catch (Exception e) {
      return Optional.of("Writing raised " + e);
    }
    written++;
    return difference(sparks, SQL.onStockSpark(spark -> spark.read().schema(schema).parquet(path)))
        .map(found -> "Once written: " + found);
  }

  private static Outcome onColonnade(Phrase query) {
    return SQL.run(spark -> spark.sql(query.sql()));
  }

  private static Outcome onStockSpark(Phrase query) {
    return SQL.onStockSpark(spark -> spark.sql(RandomTable.uncached(query.sql())));
  }

  private static Optional<String> orderDifference(Phrase query, Outcome sparks, Outcome ours) {
    return query.template().contains("ORDER BY") && !Objects.equals(sparks.rows(), ours.rows())
        ? Optional.of("The rows come in another order")
        : Optional.empty();
  }

  private static void savePlans(Outcome outcome) throws IOException {
    for (SparkPlan node : outcome.nodes()) {
      if (node instanceof ColonnadeStage stage) {
        byte[] plan =
            new PipelineBuilder(Settings.of(stage.conf()))
                .build(stage.child(), stage.longMetric(ColonnadeStage.JVM_ROWS))
                .plan();
        Files.write(Path.of(PLAN_DIRECTORY, "seed" + Arrays.hashCode(plan)), plan);
      }
    }
  }

  /**
   * Of several faults in a query, either engine may meet another one first. Ours is then one that
   * Spark meets in a simpler query, or on fewer rows.
   */
  private boolean sparkRaisesOurErrorToo(Phrase query, Outcome ours) {
    if (ours.failedInEngine()) {
      return false;
    }
    return Stream.iterate(
                Optional.of(query),
                Optional::isPresent,
                last -> simplerThatRaises(last.get(), ours))
            .skip(1)
            .anyMatch(simpler -> raises(onStockSpark(simpler.get()), ours))
        || round.onFewestRows(
            query, () -> raises(onColonnade(query), ours), () -> raises(onStockSpark(query), ours));
  }

  /**
   * AQE drops a stage that an empty one has made needless, unless it has failed by then. That is
   * the cause if both engines fail alike without the rule, and either of them wavers with it.
   */
  private boolean isRace(Phrase query, Outcome sparks, Outcome ours) {
    Outcome failure = sparks.error() != null ? sparks : ours;
    if (failure.failedInEngine()) {
      return false;
    }
    SQL.set(EXCLUDED_AQE_RULES, AQEPropagateEmptyRelation.ruleName());
    boolean bothFail = raises(onStockSpark(query), failure) && raises(onColonnade(query), failure);
    SQL.set(EXCLUDED_AQE_RULES, "");
    return bothFail
        && IntStream.range(0, MAX_RACING_RUNS)
            .anyMatch(
                run ->
                    difference(onStockSpark(query), ours).isEmpty()
                        || difference(sparks, onColonnade(query)).isEmpty());
  }

  private Optional<Phrase> simplerThatRaises(Phrase query, Outcome failure) {
    return query.simpler(grammar).toList().stream()
        .filter(simpler -> raises(onColonnade(simpler), failure))
        .findFirst();
  }

  private static boolean raises(Outcome outcome, Outcome failure) {
    return outcome.error() != null && outcome.errorCondition().equals(failure.errorCondition());
  }

  private Optional<String> shrinkingRun(Phrase query) {
    shrinkingRuns++;
    Outcome sparks = onStockSpark(query);
    if (sparks.error() instanceof AnalysisException) {
      return Optional.empty();
    }
    Outcome ours = onColonnade(query);
    // Shrinking must not drift to rows that Spark leaves open.
    boolean isOpen = sparks.error() == null && ours.error() == null && limitsUnorderedRows(query);
    return isOpen
        ? Optional.empty()
        : answerDifference(query, sparks, ours).or(() -> writtenDifference(query, sparks));
  }

  /** Errors differ by their conditions alone, since they may be of different rows. */
  private static Optional<String> difference(Outcome sparks, Outcome ours) {
    if (sparks.error() != null || ours.error() != null) {
      return sparks.error() != null && raises(ours, sparks) && !ours.failedInEngine()
          ? Optional.empty()
          : Optional.of("Spark raised %s%nWe raised %s".formatted(sparks.error(), ours.error()));
    }

    List<String> missing = new ArrayList<>();
    Multiset<String> unmatched = HashMultiset.create(ours.rows());
    sparks.rows().stream().filter(row -> !unmatched.remove(row)).forEach(missing::add);
    return missing.isEmpty() && unmatched.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Only Spark has %s%nOnly we have %s"
                .formatted(
                    missing.stream().limit(3).toList(), unmatched.stream().limit(3).toList()));
  }

  private String shrunkFinding(Phrase failing, String firstDifference) {
    shrinkingRuns = 0;
    Phrase query = failing;
    for (Optional<Phrase> next = Optional.of(failing); next.isPresent(); ) {
      query = next.get();
      next =
          query.simpler(grammar).toList().stream()
              .filter(
                  simpler ->
                      shrinkingRuns < MAX_SHRINKING_RUNS && shrinkingRun(simpler).isPresent())
              .findFirst();
    }
    Phrase simplest = query;
    return round.onFewestRows(
        simplest,
        () -> shrinkingRun(simplest).isPresent(),
        () ->
            "%s%n%s%n%s%n"
                .formatted(
                    simplest.sql(),
                    shrinkingRun(simplest).orElse("Only sometimes. At first: " + firstDifference),
                    round.describe(simplest)));
  }
}
