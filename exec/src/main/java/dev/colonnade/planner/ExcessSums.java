package dev.colonnade.planner;

import dev.colonnade.Scala;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import scala.Option;

/**
 * A decimal sum that Spark holds in a variable may be too large for its type, and still have an
 * average or an error message. The engine returns such a sum as bytes, in a column beside the null
 * one. Public only for generated code.
 */
public final class ExcessSums {
  private static final UUID NAMESPACE = new UUID(0, 1);

  private ExcessSums() {}

  public static Decimal decode(byte[] bigEndian, int scale) {
    return Decimal.apply(new BigDecimal(new BigInteger(bigEndian), scale));
  }

  /** Its value breaks its type, so only an expression that the JVM evaluates whole may use it. */
  static Expression decoded(Attribute excess, DecimalType type) {
    return new StaticInvoke(
        ExcessSums.class,
        type,
        "decode",
        Scala.seq(List.of(excess, Literal.create(type.scale(), DataTypes.IntegerType))),
        Scala.seq(List.of()),
        /* propagateNull= */ true,
        /* returnNullable= */ false,
        /* isDeterministic= */ true,
        Option.empty());
  }

  /** The column in which a partial aggregation offers the excess to one in the same pipeline. */
  static Attribute beside(Attribute sum) {
    return new AttributeReference(
        "excess",
        DataTypes.BinaryType,
        true,
        Metadata.empty(),
        new ExprId(sum.exprId().id(), NAMESPACE),
        Scala.seq(List.of()));
  }
}
