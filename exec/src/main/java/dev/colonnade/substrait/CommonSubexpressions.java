package dev.colonnade.substrait;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EquivalentExpressions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Finds what Spark's generated code computes once, before the rest of a projection. Doing the same
 * saves the work, calls a UDF as often as Spark does, and fails on the same rows.
 */
public final class CommonSubexpressions {
  private CommonSubexpressions() {}

  /** As Spark finds them, constants included. */
  public static List<Expression> all(List<? extends Expression> expressions) {
    SQLConf conf = SQLConf.get();
    if (!conf.subexpressionEliminationEnabled()) {
      return List.of();
    }
    EquivalentExpressions found =
        new EquivalentExpressions(conf.subexpressionEliminationSkipForShotcutExpr());
    expressions.forEach(expression -> found.addExprTree(expression, found.addExprTree$default$2()));
    return Scala.list(found.getCommonSubexpressions());
  }

  /** Those that read a column, have a type that the engine holds, and contain no other such. */
  public static List<Expression> innermost(List<? extends Expression> expressions) {
    return innermost(expressions, any -> true);
  }

  /** The same, of those that can be computed first without failing on any more rows. */
  static List<Expression> innermostHarmless(List<? extends Expression> expressions) {
    return innermost(
        expressions,
        shared ->
            expressions.stream().anyMatch(whole -> startsWith(whole, shared))
                || !ExpressionTranslator.canFail(shared));
  }

  public static boolean anyCanFail(List<? extends Expression> expressions) {
    return !innermost(expressions, ExpressionTranslator::canFail).isEmpty();
  }

  private static boolean startsWith(Expression whole, Expression part) {
    return whole.semanticEquals(part)
        || ((whole instanceof If || whole instanceof Cast)
            && startsWith(whole.children().head(), part));
  }

  private static List<Expression> innermost(
      List<? extends Expression> expressions, Predicate<Expression> isWanted) {
    List<Expression> common =
        all(expressions).stream()
            .filter(
                shared ->
                    shared.references().nonEmpty()
                        && BatchSchema.columnType(shared.dataType()).isPresent())
            .filter(isWanted)
            .toList();
    Set<Expression> canonical =
        common.stream().map(Expression::canonicalized).collect(Collectors.toSet());
    return common.stream()
        .filter(
            shared ->
                !shared
                    .children()
                    .exists(
                        child -> child.exists(part -> canonical.contains(part.canonicalized()))))
        .toList();
  }

  /** The expressions, reading each of {@code shared} from the column at the same position. */
  public static List<Expression> replace(
      List<? extends Expression> expressions, List<Expression> shared, List<Attribute> columns) {
    Map<Expression, Attribute> columnOf = new HashMap<>();
    for (int i = 0; i < shared.size(); i++) {
      columnOf.put(shared.get(i).canonicalized(), columns.get(i));
    }
    return expressions.stream().map(expression -> replace(expression, columnOf)).toList();
  }

  private static Expression replace(Expression expression, Map<Expression, Attribute> columnOf) {
    Attribute column = expression.deterministic() ? columnOf.get(expression.canonicalized()) : null;
    return column != null ? column : expression.mapChildren(child -> replace(child, columnOf));
  }
}
