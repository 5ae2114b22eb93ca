package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.CacheReads;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.ExpressionTranslator;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import io.substrait.proto.ReadRel;
import io.substrait.proto.Rel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;

/**
 * Over a Parquet or cache scan, the conditions before the first that may fail are applied by the
 * scan.
 */
final class FilterConverter implements OperatorConverter<FilterExec>, RelTranslator<FilterExec> {
  private static final long serialVersionUID = 1L;
  private static final Set<String> FILTERING_INPUTS = Set.of("parquet", CacheReads.KIND);

  @Override
  public Class<FilterExec> operator() {
    return FilterExec.class;
  }

  @Override
  public Conversion convert(FilterExec node, Demand demand, Planner planner) {
    return planner.operator(node, this, demand, Planner.inputDemand(node, demand));
  }

  @Override
  public Relation translate(FilterExec node, NodeContext context) {
    Relation input = context.input(node.child(), context.required().$plus$plus(node.references()));
    List<Expression> conditions = inSparkOrder(node);
    int pushed =
        isUnfilteredScan(input.rel())
            ? (int)
                conditions.stream()
                    .takeWhile(condition -> !ExpressionTranslator.canFail(condition))
                    .count()
            : 0;
    List<Expression> rest = conditions.subList(pushed, conditions.size());
    if (pushed > 0) {
      AttributeSet needed = context.required().$plus$plus(AttributeSet.apply(Scala.seq(rest)));
      input =
          pushInto(input, withoutImpliedNullChecks(conditions.subList(0, pushed)), needed, context);
    }
    return rest.isEmpty()
        ? context.project(input, input.output())
        : context.filter(input, rest, context.required());
  }

  /** The scan then drops the columns that only these conditions read. */
  private static Relation pushInto(
      Relation scan, List<Expression> conditions, AttributeSet needed, NodeContext context) {
    List<Attribute> kept = scan.output().stream().filter(needed::contains).toList();
    ReadRel.Builder read =
        scan.rel().getRead().toBuilder()
            .setFilter(context.expressions(scan.output()).conjunction(conditions));
    read.getCommonBuilder()
        .getEmitBuilder()
        .addAllOutputMapping(kept.stream().map(scan::column).toList());
    return new Relation(Rel.newBuilder().setRead(read).build(), kept);
  }

  /** Among conditions that can't fail, a comparison makes its column's null check redundant. */
  private static List<Expression> withoutImpliedNullChecks(List<Expression> conditions) {
    Set<Expression> compared =
        conditions.stream()
            .filter(
                condition -> condition instanceof BinaryComparison && condition.nullIntolerant())
            .flatMap(comparison -> Scala.list(comparison.children()).stream())
            .map(Expression::canonicalized)
            .collect(Collectors.toSet());
    return conditions.stream()
        .filter(
            condition ->
                !(condition instanceof IsNotNull check
                    && compared.contains(check.child().canonicalized())))
        .toList();
  }

  private static boolean isUnfilteredScan(Rel rel) {
    return rel.hasRead()
        && !rel.getRead().hasFilter()
        && FILTERING_INPUTS.contains(rel.getRead().getNamedTable().getNames(0));
  }

  /**
   * The order of Spark's generated code, which decides the rows that a condition can fail on. A
   * null check comes just before the first condition that reads its column, or else last.
   */
  static List<Expression> inSparkOrder(FilterExec node) {
    List<Expression> nullChecks = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    for (Expression conjunct : Scala.list(node.splitConjunctivePredicates(node.condition()))) {
      (conjunct instanceof IsNotNull check && node.isNullIntolerant(check.child())
              ? nullChecks
              : others)
          .add(conjunct);
    }
    AttributeSet unchecked = AttributeSet.apply(Scala.seq(nullChecks));
    List<Expression> ordered = new ArrayList<>();
    Set<Expression> placed = new LinkedHashSet<>();
    for (Expression condition : others) {
      for (Attribute column : Scala.list(condition.references().toSeq())) {
        if (unchecked.contains(column) && placed.add(new IsNotNull(column).canonicalized())) {
          ordered.add(new IsNotNull(column));
        }
      }
      ordered.add(condition);
    }
    nullChecks.stream()
        .filter(check -> !placed.contains(check.canonicalized()))
        .forEach(ordered::add);
    return ordered;
  }
}
