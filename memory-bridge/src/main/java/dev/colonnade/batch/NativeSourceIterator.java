package dev.colonnade.batch;

import dev.colonnade.engine.Batches;
import dev.colonnade.memory.NativeHandle;
import dev.colonnade.memory.NativeTask;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Pulls a native BatchSource, and frees it as soon as it ends. */
public class NativeSourceIterator extends BatchIterator implements AutoCloseable {
  private final BatchSchema schema;
  private final NativeHandle source;
  private @Nullable NativeHandle fetched;

  /**
   * @param constructor takes the task's pointer, and returns that of a new BatchSource
   */
  public NativeSourceIterator(NativeTask task, BatchSchema schema, LongUnaryOperator constructor) {
    this.schema = schema;
    source = task.open(constructor, Batches::closeSource);
  }

  protected final NativeHandle source() {
    return source;
  }

  @Override
  protected @Nullable NativeBatch fetch() {
    source.run(
        self -> {
          long batch = Batches.next(self);
          fetched = batch == 0 ? null : source.task().adopt(batch, Batches::close);
        });
    if (fetched == null) {
      close();
      return null;
    }
    return new NativeBatch(schema, fetched);
  }

  @Override
  public void close() {
    source.close();
  }
}
