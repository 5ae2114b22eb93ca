package dev.colonnade.engine;

/** The hash tables of broadcast joins, which the tasks of an executor share. */
public final class JoinTables {
  private JoinTables() {}

  /** A pipeline's input of the kind "join_table". */
  public interface Source {
    /**
     * Returns the table, which must outlive the pipeline, or 0 if there is no room for it.
     *
     * @param builder may be given to {@link #build} once, during this call
     */
    long acquire(long builder);
  }

  /** Returns a table in the memory of {@code task}, which needn't be the pipeline's. */
  public static native long build(long task, long builder);

  public static native void close(long table);

  /** What a table takes for the rows of a batch, apart from its index. */
  public static native long flatBytes(long batch);
}
