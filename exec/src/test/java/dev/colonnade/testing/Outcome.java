package dev.colonnade.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import dev.colonnade.Scala;
import dev.colonnade.engine.EngineException;
import dev.colonnade.plan.ColonnadeRowToColumnar;
import dev.colonnade.substrait.PipelineNode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.EmptyRelationExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.unsafe.Platform;

/** How one run of a query ended: its plan, and its rows as exact text or else its error. */
public record Outcome(SparkPlan plan, List<String> rows, Throwable error) {
  /** Spark's nodes that do no work on rows. */
  private static final Set<String> SCAFFOLDING =
      Set.of(
          "AdaptiveSparkPlanExec",
          "ResultQueryStageExec",
          "ShuffleQueryStageExec",
          "BroadcastQueryStageExec",
          "TableCacheQueryStageExec",
          "AQEShuffleReadExec",
          "ReusedExchangeExec",
          "SubqueryExec",
          "ReusedSubqueryExec",
          "SubqueryBroadcastExec",
          "InMemoryTableScanExec",
          "CollectLimitExec",
          "WholeStageCodegenExec",
          "InputAdapter",
          "EmptyRelationExec");

  public static Outcome of(Supplier<Dataset<Row>> query) {
    SparkPlan plan = null;
    try {
      Dataset<Row> result = query.get();
      plan = result.queryExecution().executedPlan();
      return new Outcome(plan, result.collectAsList().stream().map(Outcome::text).toList(), null);
    } catch (Exception e) {
      return new Outcome(plan, null, e);
    }
  }

  public Outcome rethrow() {
    if (error != null) {
      Platform.throwException(error);
    }
    return this;
  }

  public Outcome assertSameAs(Outcome expected) {
    if (expected.error == null) {
      rethrow();
      assertThat(rows.stream().sorted().toList())
          .as("rows of%n%s", plan)
          .isEqualTo(expected.rows.stream().sorted().toList());
    } else {
      assertThat(error).as("Spark fails with %s", expected.error).isNotNull();
      assertThat(errorCondition())
          .as("the condition of %s", error)
          .isEqualTo(expected.errorCondition());
      assertThat(messageParameters()).isEqualTo(expected.messageParameters());
    }
    return this;
  }

  /** No operator was left to Spark, whether or not an expression or a file was. */
  public Outcome assertNativeOperators() {
    assertThat(sparkOperators()).as("Spark's operators in%n%s", plan).isEmpty();
    assertThat(nodes())
        .as("%s", plan)
        .noneMatch(ColonnadeRowToColumnar.class::isInstance)
        .anyMatch(Outcome::isOurs);
    return this;
  }

  public Outcome assertWhollyNative() {
    assertThat(metric("jvmRows")).as("rows evaluated by the JVM in%n%s", plan).isZero();
    assertThat(metric("sparkReaderFiles")).as("files read by Spark in%n%s", plan).isZero();
    return assertNativeOperators();
  }

  /** Asserts that the final plan has nodes with these names in EXPLAIN. */
  public Outcome assertHas(String... nodeNames) {
    assertThat(nodes().stream().map(node -> node.nodeName().split(" ", 2)[0]))
        .as("%s", plan)
        .contains(nodeNames);
    return this;
  }

  /** AQE leaves no trace of operators that found no rows. */
  public boolean ranNativeOperators() {
    return nodes().stream()
        .anyMatch(node -> node instanceof PipelineNode || node instanceof EmptyRelationExec);
  }

  /** Whether the error is a broken invariant, and not the query's fault. */
  public boolean failedInEngine() {
    return Throwables.getCausalChain(error).stream().anyMatch(EngineException.class::isInstance)
        || errorCondition().startsWith("INTERNAL_ERROR");
  }

  public List<String> sparkOperators() {
    return nodes().stream()
        .filter(node -> !isOurs(node))
        .map(node -> node.getClass().getSimpleName())
        .filter(name -> !SCAFFOLDING.contains(name))
        .toList();
  }

  /** The sum over our own nodes. */
  public long metric(String name) {
    return nodes().stream()
        .filter(node -> isOurs(node) && node.metrics().contains(name))
        .mapToLong(node -> node.longMetric(name).value())
        .sum();
  }

  /** Of the final plan, with its stages and subqueries. */
  public List<SparkPlan> nodes() {
    List<SparkPlan> nodes = new ArrayList<>(List.of(plan));
    for (int i = 0; i < nodes.size(); i++) {
      SparkPlan node = nodes.get(i);
      nodes.addAll(Scala.list(node.children()));
      nodes.addAll(Scala.list(node.subqueries()));
      if (node instanceof AdaptiveSparkPlanExec adaptive) {
        nodes.add(adaptive.executedPlan());
      } else if (node instanceof QueryStageExec stage) {
        nodes.add(stage.plan());
      }
    }
    return nodes;
  }

  /** That of the outermost error that has one, or else the class of the root cause. */
  public String errorCondition() {
    Throwable cause = namedCause();
    return cause instanceof SparkThrowable named && named.getCondition() != null
        ? named.getCondition()
        : cause.getClass().getName();
  }

  private Object messageParameters() {
    String parameters =
        namedCause() instanceof SparkThrowable named
            ? new java.util.TreeMap<>(named.getMessageParameters()).toString()
            : String.valueOf(namedCause().getMessage());
    // A lambda's name differs each time that it is deserialized, and any bad file may fail first.
    return parameters.replaceAll("Lambda[$/]\\S*|part-\\d+", "_");
  }

  private Throwable namedCause() {
    Throwable cause = error;
    while (cause.getCause() != null
        && !(cause instanceof SparkThrowable named && named.getCondition() != null)) {
      cause = cause.getCause();
    }
    return cause;
  }

  private static boolean isOurs(SparkPlan node) {
    return node.getClass().getName().startsWith("dev.colonnade.");
  }

  /** Unlike Row.equals, this tells the two zeros and the scales of a decimal apart. */
  private static String text(Object value) {
    if (value instanceof Row row) {
      return text(row.toSeq());
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof scala.collection.Seq<?> values) {
      return Scala.list(values).stream()
          .map(Outcome::text)
          .collect(Collectors.joining(", ", "[", "]"));
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return Scala.list(map.toSeq()).stream()
          .map(entry -> text(entry._1()) + " -> " + text(entry._2()))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
  }
}
