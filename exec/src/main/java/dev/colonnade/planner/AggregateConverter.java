package dev.colonnade.planner;

import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import java.util.Optional;
import org.apache.spark.sql.execution.SparkPlan;

/** For an operator that is an {@link Aggregation}. */
record AggregateConverter<T extends SparkPlan>(Class<T> operator)
    implements OperatorConverter<T>, RelTranslator<SparkPlan> {
  @Override
  public Conversion convert(T node, Demand demand, Planner planner) {
    Aggregation aggregation = new Aggregation(node);
    Optional<String> refusal = aggregation.refusal();
    if (refusal.isPresent()) {
      return new Conversion.Refused(refusal.get());
    }
    Demand inputDemand = aggregation.dependsOnOrder() ? Demand.ORDERED : Demand.UNORDERED;
    return planner.operator(aggregation.withoutInputSort(), this, demand, inputDemand);
  }

  @Override
  public Relation translate(SparkPlan node, NodeContext context) {
    return new Aggregation(node).translate(context);
  }

  @Override
  public boolean spills() {
    return true;
  }
}
