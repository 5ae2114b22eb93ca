package dev.colonnade.exchange;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.concurrent.Promise;

/**
 * What Scala generates for a case class that extends ShuffleExchangeLike. A subclass needs a public
 * constructor with this one's parameters, by which Spark copies it.
 */
abstract class SparkShuffleExchange extends Exchange implements ShuffleExchangeLike {
  private static final long serialVersionUID = 1L;

  private final Partitioning outputPartitioning;
  private final SparkPlan child;
  private final ShuffleOrigin origin;
  private final Option<Object> advisoryPartitionSize;

  // The trait's state. Its lazy vals would be computed again at each call, and AQE would hang.
  private final transient Promise<MapOutputStatistics> promise = Promise.apply();
  private final transient Memo<Future<Object>> trigger =
      new Memo<>(
          ShuffleExchangeLike.super
              ::org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture);
  private final transient AtomicReference<Option<FutureAction<MapOutputStatistics>>> action =
      new AtomicReference<>(Option.empty());
  private transient boolean cancelled;

  SparkShuffleExchange(
      Partitioning outputPartitioning,
      SparkPlan child,
      ShuffleOrigin origin,
      Option<Object> advisoryPartitionSize) {
    this.outputPartitioning = outputPartitioning;
    this.child = child;
    this.origin = origin;
    this.advisoryPartitionSize = advisoryPartitionSize;
  }

  @Override
  public final Partitioning outputPartitioning() {
    return outputPartitioning;
  }

  @Override
  public final SparkPlan child() {
    return child;
  }

  @Override
  public final ShuffleOrigin shuffleOrigin() {
    return origin;
  }

  @Override
  public final Option<Object> advisoryPartitionSize() {
    return advisoryPartitionSize;
  }

  @Override
  public final int productArity() {
    return fields().size();
  }

  @Override
  public final Object productElement(int index) {
    return fields().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  /** Structural, or Spark would silently stop reusing exchanges. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof SparkShuffleExchange exchange
        && canEqual(exchange)
        && fields().equals(exchange.fields());
  }

  @Override
  public final int hashCode() {
    return fields().hashCode();
  }

  @Override
  public final Promise<MapOutputStatistics>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$promise() {
    return promise;
  }

  @Override
  public final Future<Object>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture() {
    return trigger.get();
  }

  @Override
  public final AtomicReference<Option<FutureAction<MapOutputStatistics>>> futureAction() {
    return action;
  }

  /** Only the trait's initializer calls this, and the field's own takes its place. */
  @Override
  public final void
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$_setter_$futureAction_$eq(
          AtomicReference<Option<FutureAction<MapOutputStatistics>>> initial) {}

  @Override
  public final boolean org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled() {
    return cancelled;
  }

  @Override
  public final void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled_$eq(
      boolean value) {
    cancelled = value;
  }

  private List<Object> fields() {
    return List.of(outputPartitioning, child, origin, advisoryPartitionSize);
  }
}
