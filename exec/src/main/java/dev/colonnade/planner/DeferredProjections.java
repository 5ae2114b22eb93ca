package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.CommonSubexpressions;
import dev.colonnade.substrait.ExpressionTranslator;
import dev.colonnade.substrait.NodeContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.execution.BaseLimitExec;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Spark's generated code computes a column only where it is first used, so it can't fail on a row
 * that is dropped before then, or that takes another branch. This moves such columns up to the same
 * place.
 */
final class DeferredProjections {

  private DeferredProjections() {}

  static SparkPlan apply(SparkPlan plan) {
    return defer(Transitions.isOurs(plan) ? plan : plan.mapChildren(DeferredProjections::apply));
  }

  private static SparkPlan defer(SparkPlan node) {
    int streamed = streamedChild(node);
    if (streamed < 0) {
      return node;
    }
    SparkPlan child = node.children().apply(streamed);
    if (lazyColumns(child, node).isEmpty()
        || !SparkOperators.generatesCode(child)
        || !SparkOperators.generatesCode(node)) {
      return node;
    }
    if (node instanceof ProjectExec upper
        && !sharedParts(Scala.list(upper.expressions())).isEmpty()) {
      return defer(withSharedPartsBelow(upper));
    }
    ProjectExec project =
        renameClashingInputs(
            child instanceof HashAggregateExec aggregate
                ? withResultsAbove(aggregate)
                : withSharedPartsBelow((ProjectExec) child),
            node);
    if (node instanceof ProjectExec upper) {
      return inline(upper, project, lazyColumns(project, node));
    } else if (node instanceof FilterExec filter) {
      return filterFirst(filter, Conditions.inGeneratedOrder(filter), project);
    }
    return moveAbove(node, streamed, project, lazyColumns(project, node));
  }

  /** The child that shares the node's generated loop, or -1. A shuffled join shares none. */
  private static int streamedChild(SparkPlan node) {
    if (node instanceof FilterExec
        || node instanceof ProjectExec
        || node instanceof SampleExec
        || node instanceof BaseLimitExec) {
      return 0;
    } else if (node instanceof BroadcastHashJoinExec join) {
      return join.buildSide() instanceof BuildRight$ ? 0 : 1;
    } else if (node instanceof BroadcastNestedLoopJoinExec join) {
      return join.buildSide() instanceof BuildRight$ ? 0 : 1;
    }
    return -1;
  }

  /** Those that may fail, and that the parent doesn't compute before it starts on a row. */
  private static List<Alias> lazyColumns(SparkPlan node, SparkPlan parent) {
    Seq<NamedExpression> columns;
    if (node instanceof ProjectExec project) {
      columns = project.projectList();
    } else if (node instanceof HashAggregateExec aggregate
        && aggregate.groupingExpressions().nonEmpty()) {
      columns = aggregate.resultExpressions();
    } else {
      return List.of();
    }
    AttributeSet eager = ((CodegenSupport) parent).usedInputs();
    return Scala.list(columns).stream()
        .filter(column -> column instanceof Alias && !eager.contains(column))
        .map(Alias.class::cast)
        .filter(alias -> alias.deterministic() && ExpressionTranslator.canFail(alias))
        .toList();
  }

  private static ProjectExec withResultsAbove(HashAggregateExec node) {
    List<NamedExpression> values =
        Stream.<NamedExpression>concat(
                Scala.list(node.groupingExpressions()).stream().map(NamedExpression::toAttribute),
                Scala.list(node.aggregateAttributes()).stream())
            .distinct()
            .toList();
    HashAggregateExec bare =
        new HashAggregateExec(
            node.requiredChildDistributionExpressions(),
            node.isStreaming(),
            node.numShufflePartitions(),
            node.groupingExpressions(),
            node.aggregateExpressions(),
            node.aggregateAttributes(),
            node.initialInputBufferOffset(),
            Scala.seq(values),
            node.child());
    bare.copyTagsFrom(node);
    return projectOnOwnInputs(node, Scala.list(node.resultExpressions()), bare);
  }

  /**
   * Spark may give a column the id of one of its own inputs, as when it takes an aggregate with a
   * NULLIF apart. An input that moves up would be mistaken for that column, so it gets a new id.
   * Columns are matched by id alone, since a reference may have an outdated nested nullability.
   */
  private static ProjectExec renameClashingInputs(ProjectExec project, SparkPlan parent) {
    List<Expression> columns = Scala.list(project.expressions());
    AttributeSet passedOn =
        AttributeSet.apply(
            Scala.seq(columns.stream().filter(Attribute.class::isInstance).toList()));
    AttributeSet readByParent = parent.inputSet();
    Map<ExprId, ExprId> newIds = new HashMap<>();
    List<NamedExpression> inputs = new ArrayList<>();
    for (Attribute input : Scala.list(project.child().output())) {
      if (readByParent.contains(input) && !passedOn.contains(input)) {
        Alias renamed = named(input);
        newIds.put(input.exprId(), renamed.exprId());
        inputs.add(renamed);
      } else {
        inputs.add(input);
      }
    }
    return newIds.isEmpty()
        ? project
        : projectLike(
            project,
            columns.stream().map(column -> (NamedExpression) withIds(column, newIds)).toList(),
            projectLike(project, inputs, project.child()));
  }

  private static Expression withIds(Expression expression, Map<ExprId, ExprId> newIds) {
    return expression instanceof Attribute read
        ? read.withExprId(newIds.getOrDefault(read.exprId(), read.exprId()))
        : expression.mapChildren(part -> withIds(part, newIds));
  }

  /** Spark computes common subexpressions for every row, so they must stay behind. */
  private static ProjectExec withSharedPartsBelow(ProjectExec project) {
    SparkPlan input = project.child();
    List<Expression> columns = Scala.list(project.expressions());
    for (List<Expression> shared = sharedParts(columns);
        !shared.isEmpty();
        shared = sharedParts(columns)) {
      List<Alias> parts = shared.stream().map(DeferredProjections::named).toList();
      List<NamedExpression> below =
          Stream.<NamedExpression>concat(Scala.list(input.output()).stream(), parts.stream())
              .toList();
      input = defer(projectLike(project, below, input));
      columns =
          CommonSubexpressions.replace(
              columns, shared, parts.stream().map(Alias::toAttribute).toList());
    }
    return projectLike(project, columns.stream().map(NamedExpression.class::cast).toList(), input);
  }

  private static List<Expression> sharedParts(List<Expression> columns) {
    return CommonSubexpressions.innermost(NodeContext.withoutAliases(columns));
  }

  private static Alias named(Expression part) {
    return new Alias(
        part,
        "_",
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Scala.seq(List.of()));
  }

  private static SparkPlan inline(ProjectExec upper, ProjectExec lower, List<Alias> lazy) {
    List<NamedExpression> columns =
        Scala.list(upper.projectList()).stream()
            .map(
                column ->
                    definition((Expression) column, lazy)
                        .map(NamedExpression.class::cast)
                        .orElseGet(() -> (NamedExpression) inline((Expression) column, lazy)))
            .toList();
    return projectOnOwnInputs(upper, columns, withInputsInPlaceOf(lazy, lower));
  }

  private static Expression inline(Expression expression, List<Alias> lazy) {
    return definition(expression, lazy)
        .map(Alias::child)
        .orElseGet(() -> expression.mapChildren(child -> inline(child, lazy)));
  }

  /** A column is computed just before the first condition that reads it. */
  private static SparkPlan filterFirst(
      FilterExec filter, List<Expression> conditions, ProjectExec project) {
    List<Alias> waiting =
        lazyColumns(project, filter).stream()
            .filter(alias -> !conditions.get(0).references().contains(alias))
            .toList();
    int count =
        (int)
            conditions.stream()
                .takeWhile(
                    condition -> waiting.stream().noneMatch(condition.references()::contains))
                .count();
    SparkPlan passed =
        moveAbove(filterLike(filter, conditions.subList(0, count), project), 0, project, waiting);
    return count == conditions.size()
        ? passed
        : filterFirst(filter, conditions.subList(count, conditions.size()), (ProjectExec) passed);
  }

  private static SparkPlan moveAbove(
      SparkPlan node, int streamed, ProjectExec project, List<Alias> lazy) {
    if (lazy.isEmpty()) {
      return node;
    }
    List<NamedExpression> above =
        Scala.list(node.output()).stream()
            .map(column -> definition(column, lazy).map(NamedExpression.class::cast).orElse(column))
            .toList();
    List<SparkPlan> children = new ArrayList<>(Scala.list(node.children()));
    children.set(streamed, withInputsInPlaceOf(lazy, project));
    return projectLike(node, above, node.withNewChildren(Scala.seq(children)));
  }

  private static Optional<Alias> definition(Expression column, List<Alias> aliases) {
    return aliases.stream()
        .filter(alias -> column instanceof Attribute read && read.exprId().equals(alias.exprId()))
        .findFirst();
  }

  /** The inputs come in the child's order, so that equal plans stay equal. */
  private static ProjectExec withInputsInPlaceOf(List<Alias> lazy, ProjectExec project) {
    AttributeSet inputs = AttributeSet.apply(Scala.<Expression>seq(lazy));
    List<NamedExpression> columns =
        Stream.concat(
                Scala.list(project.projectList()).stream().filter(column -> !lazy.contains(column)),
                Scala.list(project.child().output()).stream()
                    .filter(
                        column -> inputs.contains(column) && !project.outputSet().contains(column)))
            .toList();
    return projectLike(project, columns, project.child());
  }

  /**
   * For columns that Spark computes each by itself. A projection would compute what they have in
   * common for every row, so if that can fail, each read of an input gets a copy of its own.
   */
  private static ProjectExec projectOnOwnInputs(
      SparkPlan original, List<NamedExpression> columns, SparkPlan child) {
    if (!CommonSubexpressions.anyCanFail(
        NodeContext.withoutAliases(columns.stream().map(Expression.class::cast).toList()))) {
      return projectLike(original, columns, child);
    }
    List<NamedExpression> inputs = new ArrayList<>(Scala.list(child.output()));
    List<NamedExpression> apart =
        columns.stream()
            .map(
                column ->
                    (NamedExpression)
                        ((Expression) column).mapChildren(part -> withOwnInputs(part, inputs)))
            .toList();
    return projectLike(original, apart, projectLike(original, inputs, child));
  }

  private static Expression withOwnInputs(Expression expression, List<NamedExpression> inputs) {
    if (!(expression instanceof Attribute)) {
      return expression.mapChildren(part -> withOwnInputs(part, inputs));
    }
    Alias copy = named(expression);
    inputs.add(copy);
    return copy.toAttribute();
  }

  private static FilterExec filterLike(
      FilterExec original, List<Expression> conditions, SparkPlan child) {
    FilterExec filter = new FilterExec(Conditions.allOf(conditions), child);
    filter.copyTagsFrom(original);
    return filter;
  }

  private static ProjectExec projectLike(
      SparkPlan original, List<NamedExpression> columns, SparkPlan child) {
    ProjectExec project = new ProjectExec(Scala.seq(columns), child);
    project.copyTagsFrom(original);
    return project;
  }
}
