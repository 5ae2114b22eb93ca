package dev.colonnade.substrait;

import static dev.colonnade.substrait.ExpressionTable.literal;

import dev.colonnade.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * Spark's bounds check in {@code element_at} lets the least int through. Its arrays of objects then
 * throw, but over the bytes that the engine keeps it would read wild memory and crash the JVM.
 */
public final class ArrayPositions {
  private ArrayPositions() {}

  /** Called by generated code. */
  public static int checked(int position) {
    if (position == Integer.MIN_VALUE) {
      throw new ArrayIndexOutOfBoundsException(position);
    }
    return position;
  }

  /** Whether it may be that one or zero, which are errors with or without ANSI mode. */
  static boolean mayBeInvalid(Expression position) {
    return literal(position, Integer.class)
        .filter(known -> known != 0 && known != Integer.MIN_VALUE)
        .isEmpty();
  }

  static Expression withCheck(Expression node) {
    if (!(node instanceof ElementAt element
        && element.left().dataType() instanceof ArrayType
        && mayBeInvalid(element.right()))) {
      return node;
    }
    Expression position =
        new StaticInvoke(
            ArrayPositions.class,
            DataTypes.IntegerType,
            "checked",
            Scala.seq(List.of(element.right())),
            Scala.seq(List.of()),
            /* propagateNull= */ true,
            /* returnNullable= */ false,
            /* isDeterministic= */ true,
            Option.empty());
    return node.withNewChildren(Scala.seq(List.of(element.left(), position)));
  }
}
