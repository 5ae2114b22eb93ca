package dev.colonnade.engine;

/** The engine's side of a task: its root memory pool and its way back to the host. */
public final class Tasks {
  private Tasks() {}

  public static native long create(TaskHost host);

  /** Spills idle operators, from any thread, and returns the bytes released to the listener. */
  public static native long reclaim(long task, long bytes);

  /** Throws {@link EngineException} if anything of the task's still holds memory. */
  public static native void close(long task);
}
