package dev.colonnade.memory;

import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * Owns one native object of a task. Using it after it is closed throws, where a bare pointer would
 * crash the JVM. One thread uses it at a time, and the task closes it if that thread doesn't.
 */
public final class NativeHandle implements AutoCloseable {
  private final NativeTask task;
  private final LongConsumer destructor;
  private long pointer;

  NativeHandle(NativeTask task, long pointer, LongConsumer destructor) {
    this.task = task;
    this.pointer = pointer;
    this.destructor = destructor;
  }

  public NativeTask task() {
    return task;
  }

  /** Gives the pointer to a native method. It is valid only during the call. */
  public long call(LongUnaryOperator nativeMethod) {
    return task.call(
        taskPointer -> {
          if (pointer == 0) {
            throw new IllegalStateException("A native object was used after it was closed");
          }
          return nativeMethod.applyAsLong(pointer);
        });
  }

  /** As {@link #call}, for a method with no result. */
  public void run(LongConsumer nativeMethod) {
    call(
        self -> {
          nativeMethod.accept(self);
          return 0;
        });
  }

  @Override
  public void close() {
    task.runIfOpen(
        () -> {
          long closing = pointer;
          pointer = 0;
          if (closing != 0) {
            task.disown(this);
            destructor.accept(closing);
          }
        });
  }
}
