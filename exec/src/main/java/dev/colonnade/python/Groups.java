package dev.colonnade.python;

import dev.colonnade.batch.BatchIterator;
import dev.colonnade.batch.BatchRow;
import dev.colonnade.batch.NativeBatch;
import java.util.Comparator;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Cuts sorted batches into groups. It bisects, so it looks at only a few keys of each. */
final class Groups {
  private final Iterator<ColumnarBatch> input;
  private final UnsafeProjection toKey;
  private final Comparator<InternalRow> order;
  private final Consumer<NativeBatch> onFirstRow;
  private BatchRow rows = new BatchRow(0);
  private @Nullable NativeBatch batch;
  private int row;

  /**
   * @param onFirstRow is shown the first row of each group, as a batch
   */
  Groups(Iterator<ColumnarBatch> input, GroupKeys keys, Consumer<NativeBatch> onFirstRow) {
    this.input = input;
    toKey = keys.projection();
    order = keys.order();
    this.onFirstRow = onFirstRow;
  }

  Comparator<InternalRow> order() {
    return order;
  }

  /** That of the first unread row, or null at the end. */
  @Nullable InternalRow nextKey() {
    return unreadBatch() == null ? null : keyAt(row).copy();
  }

  /** The unread rows that have this key, which may be none. No unread row has a lesser one. */
  Iterator<ColumnarBatch> rowsOf(InternalRow key) {
    return new BatchIterator() {
      private boolean started;

      @Override
      protected @Nullable NativeBatch fetch() {
        NativeBatch source = unreadBatch();
        if (source == null || order.compare(keyAt(row), key) != 0) {
          return null;
        }
        if (!started) {
          started = true;
          try (NativeBatch first = source.slice(row, 1)) {
            onFirstRow.accept(first);
          }
        }
        int start = row;
        row = endOf(key, source.numRows());
        return source.slice(start, row - start);
      }
    };
  }

  private int endOf(InternalRow key, int rowCount) {
    int inside = row;
    int outside = rowCount;
    while (outside - inside > 1) {
      int middle = (inside + outside) >>> 1;
      if (order.compare(keyAt(middle), key) == 0) {
        inside = middle;
      } else {
        outside = middle;
      }
    }
    return outside;
  }

  private InternalRow keyAt(int index) {
    return toKey.apply(rows.at(index));
  }

  private @Nullable NativeBatch unreadBatch() {
    if (batch == null || row == batch.numRows()) {
      batch = input.hasNext() ? (NativeBatch) input.next() : null;
      row = 0;
      if (batch != null) {
        rows = new BatchRow(batch.numCols());
        batch.handle().run(rows::start);
      }
    }
    return batch;
  }
}
