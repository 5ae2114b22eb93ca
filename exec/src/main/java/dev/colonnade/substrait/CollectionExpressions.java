package dev.colonnade.substrait;

import static dev.colonnade.substrait.ExpressionTable.DOMAIN;
import static dev.colonnade.substrait.ExpressionTable.integer;
import static dev.colonnade.substrait.ExpressionTable.isFloating;
import static dev.colonnade.substrait.ExpressionTable.literal;

import dev.colonnade.Scala;
import dev.colonnade.batch.BatchSchema;
import io.substrait.proto.FunctionOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.ArrayDistinct;
import org.apache.spark.sql.catalyst.expressions.ArrayExcept;
import org.apache.spark.sql.catalyst.expressions.ArrayFilter;
import org.apache.spark.sql.catalyst.expressions.ArrayInsert;
import org.apache.spark.sql.catalyst.expressions.ArrayIntersect;
import org.apache.spark.sql.catalyst.expressions.ArrayJoin;
import org.apache.spark.sql.catalyst.expressions.ArrayMax;
import org.apache.spark.sql.catalyst.expressions.ArrayMin;
import org.apache.spark.sql.catalyst.expressions.ArrayPosition;
import org.apache.spark.sql.catalyst.expressions.ArrayRemove;
import org.apache.spark.sql.catalyst.expressions.ArrayUnion;
import org.apache.spark.sql.catalyst.expressions.ArraysOverlap;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.ConcatWs;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Flatten;
import org.apache.spark.sql.catalyst.expressions.GetArrayStructFields;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.KnownNotContainsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapFromArrays;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.Reverse;
import org.apache.spark.sql.catalyst.expressions.Sequence;
import org.apache.spark.sql.catalyst.expressions.Slice;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;

/** Functions of whole arrays and maps. */
final class CollectionExpressions {
  private CollectionExpressions() {}

  static void addTo(ExpressionTable table) {
    addRearrangements(table);
    addComparisons(table);
    table.always(MapKeys.class, (e, to) -> to.kernel("map_keys", e));
    table.always(MapValues.class, (e, to) -> to.kernel("map_values", e));
    // Spark evaluates a replacement for nulls first, and the engine last.
    table.when(
        ArrayJoin.class,
        e -> e.nullReplacement().forall(text -> literal(text, Object.class).isPresent()),
        (e, to) -> to.kernelWithTwin("array_join", e));
    table.when(
        ConcatWs.class,
        e -> e.children().size() == 2 && e.children().last().dataType() instanceof ArrayType,
        (e, to) -> to.kernelWithTwin("concat_ws_array", e));
  }

  private static void addRearrangements(ExpressionTable table) {
    makesArray(table, Concat.class, "array_concat", NestedExpressions::isElement);
    makesArray(table, Flatten.class, "flatten", NestedExpressions::isElement);
    makesArray(table, Reverse.class, "array_reverse", NestedExpressions::isElement);
    makesArray(table, Slice.class, "slice", NestedExpressions::isElement, DOMAIN);
    makesArray(table, Sequence.class, "sequence", IntegralType.class::isInstance, DOMAIN);
    table.when(
        GetArrayStructFields.class,
        e -> hasElements(e, NestedExpressions::isElement),
        (e, to) ->
            to.kernelWithTwin(
                "array_of_field",
                e,
                List.of(e.child()),
                List.of(nullElement(e), integer(e.ordinal()), integer(e.numFields()))));
    // What Spark replaces array_compact with.
    table.when(
        KnownNotContainsNull.class,
        e ->
            e.child() instanceof ArrayFilter filter
                && keepsWhatIsNotNull(filter)
                && hasElements(e, NestedExpressions::isElement),
        (e, to) ->
            to.kernelWithTwin(
                "array_compact",
                e,
                List.of(((ArrayFilter) e.child()).argument()),
                List.of(nullElement(e))));
    table.when(
        ArrayInsert.class,
        e -> asConcat(e).isPresent(),
        (e, to) -> to.translate(asConcat(e).orElseThrow()));
  }

  private static void addComparisons(ExpressionTable table) {
    // Whether Spark's sets tell the two zeros apart depends on the code that it runs.
    Predicate<DataType> hasOneEquality =
        type -> BatchSchema.isTransparent(type) && !isFloating(type);
    makesArray(table, ArrayDistinct.class, "array_distinct", hasOneEquality);
    makesArray(table, ArrayUnion.class, "array_union", hasOneEquality);
    makesArray(table, ArrayIntersect.class, "array_intersect", hasOneEquality);
    makesArray(table, ArrayExcept.class, "array_except", hasOneEquality);
    table.when(
        ArraysOverlap.class,
        e -> hasElements(e.left(), hasOneEquality),
        (e, to) ->
            to.kernel(
                "arrays_overlap",
                e.dataType(),
                List.of(e.left(), e.right(), nullElement(e.left()))));
    table.when(
        MapFromArrays.class,
        e -> hasElements(e.left(), hasOneEquality),
        (e, to) ->
            to.kernelWithTwin(
                "map_from_arrays",
                e,
                Scala.list(e.children()),
                List.of(nullElement(e.left())),
                DOMAIN));
    makesArray(table, SortArray.class, "sort_array", BatchSchema::isTransparent);
    table.when(
        ArrayRemove.class,
        e -> BatchSchema.isTransparent(e.right().dataType()),
        (e, to) -> to.kernelWithTwin("array_remove", e));
    table.when(
        ArrayPosition.class,
        e -> BatchSchema.isTransparent(e.right().dataType()),
        (e, to) -> to.kernel("array_position", e));
    table.when(
        ArrayMin.class,
        e -> BatchSchema.isTransparent(e.dataType()),
        (e, to) -> to.kernel("array_min", e));
    table.when(
        ArrayMax.class,
        e -> BatchSchema.isTransparent(e.dataType()),
        (e, to) -> to.kernel("array_max", e));
  }

  private static <T extends Expression> void makesArray(
      ExpressionTable table,
      Class<T> type,
      String name,
      Predicate<DataType> elements,
      FunctionOption... checks) {
    table.when(
        type,
        e -> e.children().nonEmpty() && hasElements(e, elements),
        (e, to) ->
            to.kernelWithTwin(name, e, Scala.list(e.children()), List.of(nullElement(e)), checks));
  }

  private static boolean hasElements(Expression e, Predicate<DataType> accepted) {
    return e.dataType() instanceof ArrayType array && accepted.test(array.elementType());
  }

  /** To the engine an array is just bytes, so this tells it the type of the elements. */
  private static Literal nullElement(Expression array) {
    return new Literal(null, ((ArrayType) array.dataType()).elementType());
  }

  /** For array_prepend and array_append, if it doesn't matter when the element is evaluated. */
  private static Optional<Concat> asConcat(ArrayInsert e) {
    if (e.legacyNegativeIndex()
        || !(e.itemExpr() instanceof Attribute || e.itemExpr() instanceof Literal)) {
      return Optional.empty();
    }
    Expression array = e.srcArrayExpr();
    Expression item = new CreateArray(Scala.seq(List.of(e.itemExpr())), false);
    return literal(e.posExpr(), Integer.class)
        .filter(position -> position == 1 || position == -1)
        .map(
            position ->
                new Concat(Scala.seq(position == 1 ? List.of(item, array) : List.of(array, item))));
  }

  private static boolean keepsWhatIsNotNull(ArrayFilter e) {
    return e.function() instanceof LambdaFunction lambda
        && lambda.function() instanceof IsNotNull test
        && test.child().semanticEquals((Expression) lambda.arguments().head());
  }
}
