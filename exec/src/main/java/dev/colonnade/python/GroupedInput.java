package dev.colonnade.python;

import dev.colonnade.batch.ArrowBatches;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/**
 * Spark's protocol for groups: for each key, the number of inputs and then a stream from each; and
 * a zero at the end.
 */
final class GroupedInput implements Worker.Input {
  record Side(Groups groups, Supplier<ArrowBatches> batches) {}

  private final List<Side> sides;
  private final Queue<ArrowStream> unwritten = new ArrayDeque<>();

  private GroupedInput(List<Side> sides) {
    this.sides = sides;
  }

  /** As on Spark, a partition with no rows starts no worker. */
  static Iterator<ColumnarBatch> run(Worker worker, List<Side> sides) {
    GroupedInput input = new GroupedInput(sides);
    return input.leastKey().isEmpty() ? Worker.nothing() : worker.run(input);
  }

  @Override
  public boolean writeNext(DataOutputStream out) throws IOException {
    if (unwritten.isEmpty()) {
      leastKey().ifPresent(this::startGroup);
      out.writeInt(unwritten.size());
      return !unwritten.isEmpty();
    }
    if (!unwritten.element().writeNext(out)) {
      unwritten.remove();
    }
    return true;
  }

  private Optional<InternalRow> leastKey() {
    return sides.stream()
        .map(side -> side.groups().nextKey())
        .filter(Objects::nonNull)
        .min(sides.get(0).groups().order());
  }

  private void startGroup(InternalRow key) {
    for (Side side : sides) {
      unwritten.add(new ArrowStream(side.batches(), side.groups().rowsOf(key), true));
    }
  }
}
