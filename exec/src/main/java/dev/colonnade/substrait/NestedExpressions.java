package dev.colonnade.substrait;

import static dev.colonnade.substrait.ExpressionTable.DOMAIN;
import static dev.colonnade.substrait.ExpressionTable.OVERFLOW;
import static dev.colonnade.substrait.ExpressionTable.checks;
import static dev.colonnade.substrait.ExpressionTable.integer;
import static dev.colonnade.substrait.ExpressionTable.isFloating;
import static dev.colonnade.substrait.ExpressionTable.literal;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import io.substrait.proto.FunctionOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType$;

/** What makes structs, arrays and maps, and what looks into them. */
final class NestedExpressions {
  private NestedExpressions() {}

  static void addTo(ExpressionTable table) {
    table.when(
        CreateNamedStruct.class,
        e -> e.children().nonEmpty() && e.valExprs().forall(value -> isField(value.dataType())),
        (e, to) -> to.kernel("struct", e.dataType(), Scala.list(e.valExprs())));
    table.when(
        CreateArray.class,
        e -> e.children().nonEmpty() && isElement(e.dataType().elementType()),
        (e, to) -> to.kernelWithTwin("array", e));
    // Spark normalizes keys that are floats.
    table.when(
        CreateMap.class,
        e ->
            e.children().nonEmpty() && isPlain(e.dataType()) && !isFloating(e.dataType().keyType()),
        (e, to) -> to.kernelWithTwin("map", e, checks(!hasDistinctLiteralKeys(e), DOMAIN)));

    table.when(
        GetStructField.class,
        e -> e.child().dataType() instanceof StructType,
        (e, to) ->
            to.kernel(
                "struct_field",
                e.dataType(),
                List.of(e.child(), integer(e.ordinal()), integer(e.childSchema().size()))));
    table.when(
        GetArrayItem.class,
        NestedExpressions::indexesArray,
        (e, to) -> to.kernelWithTwin("array_item", e, checks(e.failOnError(), OVERFLOW)));
    table.when(
        ElementAt.class,
        e -> indexesArray(e) && e.defaultValueOutOfBound().isEmpty(),
        NestedExpressions::elementAt);
    table.when(
        ElementAt.class, e -> isPlain(e.left().dataType()), (e, to) -> to.kernel("map_value", e));
    table.when(
        GetMapValue.class, e -> isPlain(e.left().dataType()), (e, to) -> to.kernel("map_value", e));
    table.always(Size.class, NestedExpressions::size);
    table.when(
        ArrayContains.class,
        e -> BatchSchema.isTransparent(e.right().dataType()),
        (e, to) -> to.kernel("array_contains", e));
  }

  /** A null calendar interval keeps room in a struct, which the engine wouldn't give it. */
  private static boolean isField(DataType type) {
    return !(UserDefinedType$.MODULE$.sqlType(type) instanceof CalendarIntervalType);
  }

  /** The engine holds an untyped null in fewer bytes than an array does. */
  static boolean isElement(DataType type) {
    return !(UserDefinedType$.MODULE$.sqlType(type) instanceof NullType);
  }

  /** A map whose keys the engine can compare. */
  private static boolean isPlain(DataType type) {
    return type instanceof MapType map
        && BatchSchema.isTransparent(map.keyType())
        && isElement(map.valueType());
  }

  private static boolean indexesArray(BinaryExpression e) {
    return e.left().dataType() instanceof ArrayType array
        && isElement(array.elementType())
        && e.right().dataType() instanceof IntegerType;
  }

  private static boolean hasDistinctLiteralKeys(CreateMap e) {
    List<Expression> keys = Scala.list(e.keys());
    return keys.stream().filter(key -> literal(key, Object.class).isPresent()).distinct().count()
        == keys.size();
  }

  private static io.substrait.proto.Expression elementAt(ElementAt e, ExpressionTranslator to) {
    List<FunctionOption> checks = new ArrayList<>(List.of(checks(e.failOnError(), OVERFLOW)));
    if (ArrayPositions.mayBeInvalid(e.right())) {
      checks.add(DOMAIN);
    }
    return to.kernelWithTwin("element_at", e, checks.toArray(new FunctionOption[0]));
  }

  private static io.substrait.proto.Expression size(Size e, ExpressionTranslator to) {
    io.substrait.proto.Expression size =
        to.kernel(e.child().dataType() instanceof MapType ? "map_size" : "array_size", e);
    return e.legacySizeOfNull()
        ? to.call("coalesce", e.dataType(), List.of(size, to.translate(integer(-1))))
        : size;
  }
}
