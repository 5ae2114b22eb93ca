package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.exchange.ColonnadeBroadcastExchange;
import dev.colonnade.substrait.ExpressionTranslator;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin$;
import scala.collection.immutable.Seq;

/** Makes a broadcast join's keys fail only on the rows for which Spark evaluates them. */
final class JoinKeys {
  private JoinKeys() {}

  static Seq<Expression> asEvaluated(BaseJoinExec join, Seq<Expression> keys, SparkPlan otherSide) {
    if (!(join instanceof BroadcastHashJoinExec) || !keys.exists(ExpressionTranslator::canFail)) {
      return keys;
    }
    if (settles(otherSide, join.joinType())) {
      return Scala.seq(Scala.list(keys).stream().map(JoinKeys::nullLike).toList());
    }
    return HashJoin$.MODULE$.rewriteKeyExpr(keys).size() < keys.size() ? endingAtNull(keys) : keys;
  }

  /** Whether the side is an empty broadcast, and there are no null columns or flag to add. */
  private static boolean settles(SparkPlan side, JoinType type) {
    return (type instanceof InnerLike || type instanceof LeftSemi$ || type instanceof LeftAnti$)
        && ColonnadeBroadcastExchange.behind(side)
            .filter(exchange -> exchange.blocks().rowCount() == 0)
            .isPresent();
  }

  /** Spark packs small integers into one long, and stops at the first null. */
  private static Seq<Expression> endingAtNull(Seq<Expression> keys) {
    List<Expression> guarded = new ArrayList<>(List.of(keys.head()));
    for (Expression key : Scala.list(keys).subList(1, keys.size())) {
      guarded.add(new If(new IsNull(guarded.get(guarded.size() - 1)), nullLike(key), key));
    }
    return Scala.seq(guarded);
  }

  private static Expression nullLike(Expression key) {
    return new Literal(null, key.dataType());
  }
}
