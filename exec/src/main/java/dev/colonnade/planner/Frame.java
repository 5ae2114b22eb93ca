package dev.colonnade.planner;

import io.substrait.proto.ConsistentPartitionWindowRel.WindowRelFunction;
import io.substrait.proto.Expression.WindowFunction.Bound;
import io.substrait.proto.Expression.WindowFunction.BoundsType;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.jspecify.annotations.Nullable;

/**
 * A window frame that the engine has. A bound counts rows from the current one, and null is the
 * partition's.
 *
 * @param byPeers whether a bound takes in the current row's peers
 */
record Frame(@Nullable Integer first, @Nullable Integer last, boolean byPeers) {
  static final Frame PARTITION = new Frame(null, null, false);
  static final Frame THROUGH_PEERS = new Frame(null, 0, true);
  static final Frame EARLIER_ROWS = new Frame(null, -1, false);

  /** The engine's kMaxSlidingOffset. */
  private static final int MAX_SLIDING_OFFSET = 16_384;

  /** Why the engine lacks the call's frame, if it does. */
  static Optional<String> refusal(WindowExpression call) {
    SpecifiedWindowFrame frame = specified(call);
    if (!isRowCount(frame.lower(), frame) || !isRowCount(frame.upper(), frame)) {
      return Optional.of("a RANGE frame with an offset has no native form");
    }
    return of(call).isSupported()
        ? Optional.empty()
        : Optional.of("the frame %s has no native form".formatted(frame.sql()));
  }

  static Frame of(WindowExpression call) {
    SpecifiedWindowFrame frame = specified(call);
    Integer last = offset(frame.upper());
    return new Frame(
        offset(frame.lower()), last, last != null && frame.frameType() instanceof RangeFrame$);
  }

  /** Whether each row has a frame that starts somewhere else. */
  boolean slides() {
    return first != null && !byPeers;
  }

  boolean endsEarlier() {
    return last != null && last < 0;
  }

  void writeTo(WindowRelFunction.Builder function) {
    function
        .setLowerBound(bound(first))
        .setUpperBound(bound(last))
        .setBoundsType(byPeers ? BoundsType.BOUNDS_TYPE_RANGE : BoundsType.BOUNDS_TYPE_ROWS);
  }

  private boolean isSupported() {
    if (first == null) {
      return last == null || (last <= 0 && last != Integer.MIN_VALUE);
    }
    return last != null
        && Math.min(first, last) >= -MAX_SLIDING_OFFSET
        && Math.max(first, last) <= MAX_SLIDING_OFFSET;
  }

  private static SpecifiedWindowFrame specified(WindowExpression call) {
    return (SpecifiedWindowFrame) call.windowSpec().frameSpecification();
  }

  private static boolean isRowCount(Expression bound, SpecifiedWindowFrame frame) {
    return bound instanceof SpecialFrameBoundary
        || (!(frame.frameType() instanceof RangeFrame$)
            && bound instanceof Literal literal
            && literal.value() instanceof Integer);
  }

  private static @Nullable Integer offset(Expression bound) {
    if (bound instanceof Literal literal) {
      return (Integer) literal.value();
    }
    return bound instanceof CurrentRow$ ? 0 : null;
  }

  private static Bound.Builder bound(@Nullable Integer offset) {
    Bound.Builder bound = Bound.newBuilder();
    if (offset == null) {
      return bound.setUnbounded(Bound.Unbounded.getDefaultInstance());
    } else if (offset == 0) {
      return bound.setCurrentRow(Bound.CurrentRow.getDefaultInstance());
    }
    return offset < 0
        ? bound.setPreceding(Bound.Preceding.newBuilder().setOffset(-offset))
        : bound.setFollowing(Bound.Following.newBuilder().setOffset(offset));
  }
}
