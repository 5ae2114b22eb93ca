package dev.colonnade.substrait;

import io.substrait.proto.Rel;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** A Substrait rel, and which of Spark's attributes each of its columns is. */
public record Relation(Rel rel, List<Attribute> output) {
  /** The position of an attribute, which must be there. */
  public int column(Attribute attribute) {
    return ExpressionTranslator.position(attribute, output);
  }
}
