package dev.colonnade.python;

import dev.colonnade.Scala;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/** The columns by which an input is sorted into groups. */
public record GroupKeys(List<BoundReference> columns) implements Serializable {
  /** For keys that are side by side in the input, from column {@code first} on. */
  public static GroupKeys at(int first, List<? extends Expression> keys) {
    return new GroupKeys(
        IntStream.range(0, keys.size())
            .mapToObj(i -> new BoundReference(first + i, keys.get(i).dataType(), true))
            .toList());
  }

  /** From a row of the input to its key. */
  UnsafeProjection projection() {
    return UnsafeProjection.create(Scala.<Expression>seq(columns));
  }

  /** Spark's order of keys, so that collations, NaNs and nested values group as they do there. */
  Comparator<InternalRow> order() {
    List<SortOrder> orders =
        at(0, columns).columns.stream()
            .map(
                key ->
                    new SortOrder(
                        key, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of())))
            .toList();
    return RowOrdering.create(Scala.seq(orders), Scala.seq(List.of()));
  }
}
