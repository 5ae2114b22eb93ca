package dev.colonnade.substrait;

import dev.colonnade.engine.EngineException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;

/** Finds columns in constant time, since a relation may have thousands. */
public final class ColumnPositions {
  private final List<Attribute> columns;
  private final Map<ExprId, Integer> positions = new HashMap<>();

  public ColumnPositions(List<Attribute> columns) {
    this.columns = columns;
    for (int position = 0; position < columns.size(); position++) {
      positions.putIfAbsent(columns.get(position).exprId(), position);
    }
  }

  public List<Attribute> columns() {
    return columns;
  }

  public boolean contains(Attribute attribute) {
    return positions.containsKey(attribute.exprId());
  }

  /** The first position of an attribute, which must be there. */
  public int positionOf(Attribute attribute) {
    Integer position = positions.get(attribute.exprId());
    if (position == null) {
      throw new EngineException(
          "Colonnade expected that %s is among %s".formatted(attribute, columns), "");
    }
    return position;
  }
}
