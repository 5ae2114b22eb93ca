package dev.colonnade.cache;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * Brings the driver each partition's lower and upper bounds, in turn for each of its leading
 * columns. Strings have none, since theirs are large. A partition that is computed again only
 * widens them.
 */
final class PartitionBounds extends AccumulatorV2<Segment, Map<Integer, @Nullable Object[]>> {
  private static final long serialVersionUID = 1L;

  /** The driver keeps two boxed numbers for each, for every partition. */
  private static final int MAX_COLUMNS = 64;

  private final int tableWidth;
  private final DataType[] types;
  private final Map<Integer, @Nullable Object[]> byPartition = new ConcurrentHashMap<>();

  /** Those of the partition being written, which mustn't be reported until it is whole. */
  private transient @Nullable Object @Nullable [] unfinished;

  PartitionBounds(DataType[] table) {
    // Nor may a user's type go to the driver, which might not have its class.
    this(
        table.length,
        Arrays.stream(table)
            .limit(MAX_COLUMNS)
            .map(
                type ->
                    SegmentPruner.hasBounds(type) && !(type instanceof StringType)
                        ? type
                        : DataTypes.NullType)
            .toArray(DataType[]::new));
  }

  private PartitionBounds(int tableWidth, DataType[] types) {
    this.tableWidth = tableWidth;
    this.types = types;
  }

  boolean covers(int column) {
    return column >= 0 && column < types.length && !(types[column] instanceof NullType);
  }

  /** Takes the segments of a partition in order, once they know their block. */
  @Override
  public void add(Segment segment) {
    UnsafeRow statistics = segment.statistics(tableWidth);
    @Nullable Object[] bounds = new Object[2 * types.length];
    for (int i = 0; i < bounds.length; i++) {
      if (covers(i / 2)) {
        bounds[i] = statistics.get(3 * (i / 2) + i % 2, types[i / 2]);
      }
    }
    unfinished =
        unfinished == null || segment.layout().index() == 0 ? bounds : union(unfinished, bounds);
    if (segment.layout().last()) {
      byPartition.merge(
          Objects.requireNonNull(segment.block()).splitIndex(), unfinished, this::union);
    }
  }

  @Override
  public void merge(AccumulatorV2<Segment, Map<Integer, @Nullable Object[]>> other) {
    other.value().forEach((partition, bounds) -> byPartition.merge(partition, bounds, this::union));
  }

  @Override
  public Map<Integer, @Nullable Object[]> value() {
    return byPartition;
  }

  @Override
  public boolean isZero() {
    return byPartition.isEmpty();
  }

  @Override
  public void reset() {
    byPartition.clear();
  }

  @Override
  public PartitionBounds copy() {
    PartitionBounds copy = copyAndReset();
    copy.merge(this);
    return copy;
  }

  @Override
  public PartitionBounds copyAndReset() {
    return new PartitionBounds(tableWidth, types);
  }

  private @Nullable Object[] union(@Nullable Object[] some, @Nullable Object[] others) {
    @Nullable Object[] union = some.clone();
    for (int i = 0; i < union.length; i++) {
      if (union[i] == null || (others[i] != null && isBeyond(i, others[i], union[i]))) {
        union[i] = others[i];
      }
    }
    return union;
  }

  private boolean isBeyond(int bound, Object value, Object limit) {
    int order = TypeUtils.getInterpretedOrdering(types[bound / 2]).compare(value, limit);
    return bound % 2 == 0 ? order < 0 : order > 0;
  }
}
