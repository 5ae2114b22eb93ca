package dev.colonnade.substrait;

import dev.colonnade.Scala;
import java.io.InvalidObjectException;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SupportQueryContext;
import org.apache.spark.sql.catalyst.trees.Origin;
import scala.Option;

/**
 * What an expression's errors quote: its place in the query, and the name that it was called by.
 * Spark generates code on the driver, where these are known, and doesn't serialize them. We do it
 * in tasks, so this puts them back as it is deserialized beside its expression.
 */
public record ErrorContext(Expression node, Origin origin, Option<String> alias)
    implements Serializable {
  static List<ErrorContext> allIn(Expression tree) {
    return Scala.list(tree.map(node -> node)).stream()
        .filter(ErrorContext::wouldBeLost)
        .map(node -> new ErrorContext(node, node.origin(), aliasOf(node)))
        .toList();
  }

  /** In a task, a clone lacks these: they were made from origins that weren't serialized. */
  static void copyQueryContexts(Expression tree, Expression clone) {
    if (tree instanceof SupportQueryContext node) {
      ((SupportQueryContext) clone).queryContext_$eq(node.queryContext());
    }
    for (int i = 0; i < tree.children().size(); i++) {
      copyQueryContexts(tree.children().apply(i), clone.children().apply(i));
    }
  }

  private static boolean wouldBeLost(Expression node) {
    return aliasOf(node).isDefined()
        || (node.children().nonEmpty() && !(node instanceof SupportQueryContext));
  }

  private static Option<String> aliasOf(Expression node) {
    return node.getTagValue(FunctionRegistry.FUNC_ALIAS());
  }

  private Object readResolve() throws InvalidObjectException {
    try {
      FieldUtils.writeField(node, "origin", origin, true);
    } catch (IllegalAccessException e) {
      throw new InvalidObjectException("An expression's origin can't be restored: " + e);
    }
    if (alias.isDefined()) {
      node.setTagValue(FunctionRegistry.FUNC_ALIAS(), alias.get());
    }
    return this;
  }
}
