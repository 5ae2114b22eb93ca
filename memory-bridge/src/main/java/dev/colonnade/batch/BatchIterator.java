package dev.colonnade.batch;

import java.util.NoSuchElementException;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/** Produces native batches, and closes each one when the next is asked for. */
public abstract class BatchIterator extends AbstractIterator<ColumnarBatch> {
  private @Nullable NativeBatch current;
  private boolean unread;
  private boolean ended;

  /** The next batch, or null at the end. It isn't called again after it has ended or thrown. */
  protected abstract @Nullable NativeBatch fetch();

  @Override
  public final boolean hasNext() {
    if (!unread && !ended) {
      if (current != null) {
        current.close();
      }
      ended = true;
      current = fetch();
      ended = current == null;
      unread = !ended;
    }
    return unread;
  }

  @Override
  public final NativeBatch next() {
    if (!hasNext() || current == null) {
      throw new NoSuchElementException();
    }
    unread = false;
    return current;
  }
}
