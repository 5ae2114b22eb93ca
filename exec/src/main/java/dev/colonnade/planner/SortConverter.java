package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import org.apache.spark.sql.execution.SortExec;

final class SortConverter implements OperatorConverter<SortExec>, RelTranslator<SortExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<SortExec> operator() {
    return SortExec.class;
  }

  @Override
  public Conversion convert(SortExec node, Demand demand, Planner planner) {
    return Sorts.refusal(Scala.list(node.sortOrder()), node.child())
        .<Conversion>map(Conversion.Refused::new)
        .orElseGet(() -> planner.operator(node, this, demand, SparkOperators.sortDemand(node)));
  }

  @Override
  public Relation translate(SortExec node, NodeContext context) {
    Relation input = context.input(node.child(), context.required().$plus$plus(node.references()));
    return Sorts.sort(input, Scala.list(node.sortOrder()), context.required(), context);
  }

  @Override
  public boolean spills() {
    return true;
  }
}
