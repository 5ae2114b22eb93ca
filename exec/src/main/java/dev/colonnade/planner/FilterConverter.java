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
    boolean isWhole =
        !SparkOperators.generatesCode(node) && ExpressionTranslator.canFail(node.condition());
    List<Expression> conditions =
        isWhole ? Conditions.inWrittenOrder(node) : Conditions.inGeneratedOrder(node);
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
    if (rest.isEmpty()) {
      return context.project(input, input.output());
    }
    return isWhole
        ? filterByColumn(input, rest, context)
        : context.filter(input, rest, context.required());
  }

  /**
   * The last condition becomes a column, since a filter would split it and share none of its parts.
   */
  private static Relation filterByColumn(
      Relation input, List<Expression> conditions, NodeContext context) {
    int last = conditions.size() - 1;
    Relation passed =
        last == 0
            ? input
            : context.filter(
                input,
                conditions.subList(0, last),
                AttributeSet.apply(Scala.<Expression>seq(input.output())));
    List<Expression> columns = new ArrayList<>(passed.output());
    columns.add(conditions.get(last));
    Relation tested = context.project(passed, columns);
    return context.filter(
        tested, List.of(tested.output().get(columns.size() - 1)), context.required());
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
}
