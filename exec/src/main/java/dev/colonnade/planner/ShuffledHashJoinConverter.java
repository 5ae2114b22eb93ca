package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;

final class ShuffledHashJoinConverter implements OperatorConverter<ShuffledHashJoinExec> {
  @Override
  public Class<ShuffledHashJoinExec> operator() {
    return ShuffledHashJoinExec.class;
  }

  @Override
  public Conversion convert(ShuffledHashJoinExec node, Demand demand, Planner planner) {
    boolean keepsOrder = demand.ordered() && node.outputOrdering().nonEmpty();
    return Joins.refusal(node, node.leftKeys())
        .orElseGet(
            () ->
                Joins.convert(node, node.buildSide(), OptionalSide.of(node), keepsOrder, planner));
  }
}
