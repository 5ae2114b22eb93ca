package dev.colonnade.engine;

/** The hash tables of broadcast joins, which the tasks of an executor share. */
public final class JoinTables {
  private JoinTables() {}

  /** A pipeline's input of the kind "join_table". */
  public interface Source {
    /** Another task is still building the table, so ask again. */
    long BUSY = -1;

    /**
     * Returns the table, which must outlive the pipeline, or 0 if there is no room for it, or
     * {@link #BUSY}.
     *
     * @param builder may be given to {@link #build} once, during this call
     */
    long acquire(long builder) throws InterruptedException;
  }

  /** Returns a table in the memory of {@code task}, which needn't be the pipeline's. */
  public static native long build(long task, long builder);

  public static native void close(long table);

  /** What a table takes for the rows of a batch, apart from its index. */
  public static native long flatBytes(long batch);
}
