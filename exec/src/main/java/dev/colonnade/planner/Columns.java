package dev.colonnade.planner;

import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Collects the projection below an operator that takes only plain columns. */
final class Columns {
  private final List<Expression> expressions = new ArrayList<>();
  private final Map<Expression, Integer> positions = new HashMap<>();

  /** The position that the expression will have. Equal deterministic ones share it. */
  int add(Expression expression) {
    Integer known = positions.get(expression);
    if (known != null && expression.deterministic()) {
      return known;
    }
    positions.put(expression, expressions.size());
    expressions.add(expression);
    return expressions.size() - 1;
  }

  Relation project(Relation input, NodeContext context) {
    return context.projectApart(input, expressions);
  }

  List<Expression> expressions() {
    return expressions;
  }
}
