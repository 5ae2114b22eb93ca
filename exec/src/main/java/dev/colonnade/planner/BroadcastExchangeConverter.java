package dev.colonnade.planner;

import dev.colonnade.exchange.ColonnadeBroadcastExchange;
import dev.colonnade.plan.ColonnadeColumnarToRow;
import dev.colonnade.substrait.Demand;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;

final class BroadcastExchangeConverter implements OperatorConverter<BroadcastExchangeExec> {
  @Override
  public Class<BroadcastExchangeExec> operator() {
    return BroadcastExchangeExec.class;
  }

  /**
   * Without AQE, Spark prepares the child of pruning's broadcast as a query of its own, which
   * yields ordered rows. A join's broadcast is reused for it only if the two come out the same.
   */
  @Override
  public Conversion convert(BroadcastExchangeExec node, Demand demand, Planner planner) {
    SparkPlan child =
        node.child() instanceof ColonnadeColumnarToRow rows ? rows.child() : node.child();
    Demand inputDemand = node.conf().adaptiveExecutionEnabled() ? Demand.UNORDERED : Demand.ORDERED;
    return new Conversion.Native(
        new ColonnadeBroadcastExchange(node.mode(), planner.batchInput(child, inputDemand)));
  }
}
