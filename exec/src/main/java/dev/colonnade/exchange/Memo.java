package dev.colonnade.exchange;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Scala lazy val, but with a lock of its own, so that a slow one holds up no other. */
final class Memo<T> {
  private final Supplier<T> supplier;
  private @Nullable T value;

  Memo(Supplier<T> supplier) {
    this.supplier = supplier;
  }

  synchronized T get() {
    if (value == null) {
      value = supplier.get();
    }
    return value;
  }
}
