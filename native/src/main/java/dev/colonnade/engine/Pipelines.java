package dev.colonnade.engine;

/**
 * Runs Substrait plans. A pipeline is a batch source, pulled and closed through {@link Batches}.
 */
public final class Pipelines {
  /** The numbers that {@link #metrics} gives for each operator. */
  public static final int METRICS_PER_OPERATOR = 5;

  private Pipelines() {}

  public static native long create(long task, byte[] plan, PipelineHost host);

  /**
   * For each operator, outermost first: the number that its alias starts with, output rows,
   * nanoseconds with its inputs', peak bytes and spilled bytes.
   */
  public static native long[] metrics(long pipeline);
}
