package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.CommonSubexpressions;
import dev.colonnade.substrait.ExpressionTranslator;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.FilterExec;

/**
 * Splits a filter into conditions, each of which Spark tests only on the rows that pass the last.
 */
final class Conditions {
  private Conditions() {}

  /**
   * The order of Spark's generated code, which decides the rows that a condition can fail on. A
   * null check comes just before the first condition that reads its column, or else last.
   */
  static List<Expression> inGeneratedOrder(FilterExec node) {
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
      for (Attribute column : Scala.list(condition.references().iterator().toSeq())) {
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

  /**
   * Without generated code, common subexpressions come first and a null doesn't end the test. So
   * all that follows the first conjunct that may be null or fail is one last condition.
   */
  static List<Expression> inWrittenOrder(FilterExec node) {
    if (CommonSubexpressions.anyCanFail(List.of(node.condition()))) {
      return List.of(node.condition());
    }
    List<Expression> conjuncts = Scala.list(node.splitConjunctivePredicates(node.condition()));
    List<Expression> ordered = new ArrayList<>();
    for (Expression conjunct : conjuncts.subList(0, conjuncts.size() - 1)) {
      if (withChecked(conjunct, ordered).nullable() || ExpressionTranslator.canFail(conjunct)) {
        break;
      }
      ordered.add(conjunct);
    }
    ordered.add(allOf(conjuncts.subList(ordered.size(), conjuncts.size())));
    return ordered;
  }

  /** With no null in the columns that the {@code passed} conditions have checked. */
  private static Expression withChecked(Expression expression, List<Expression> passed) {
    return expression instanceof Attribute column && passed.contains(new IsNotNull(column))
        ? column.withNullability(false)
        : expression.mapChildren(child -> withChecked(child, passed));
  }

  static Expression allOf(List<Expression> conditions) {
    return conditions.stream().reduce(And::new).orElseThrow();
  }

  /** Unlike AND, it stops at a null. */
  static Expression oneAfterAnother(List<Expression> conditions) {
    return conditions.stream()
        .reduce((passed, next) -> new If(passed, next, Literal.FalseLiteral()))
        .orElseThrow();
  }
}
