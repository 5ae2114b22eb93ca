package dev.colonnade.engine;

/** The ledger that native memory is charged to. Any thread may call it. */
public interface MemoryListener {
  /**
   * Returns the bytes granted, which may be fewer than were asked for, and may block first.
   *
   * @param essential whether the engine has already spilled all it can, and fails without them
   */
  long acquire(long bytes, boolean essential);

  void release(long bytes);

  /** Throws the error that tells the user that {@code bytes} were refused. */
  void throwOutOfMemory(long bytes, String poolTree);
}
