package dev.colonnade.substrait;

import java.io.Serializable;

/**
 * What an operator's consumers rely on, beyond getting the right rows in each partition.
 *
 * @param ordered whether something above may rely on the order of the rows. Spark has already
 *     removed the sorts that it found redundant, so only an operator that discards order clears
 *     this.
 * @param feedsShuffle whether the operator's parent is a shuffle
 */
public record Demand(boolean ordered, boolean feedsShuffle) implements Serializable {
  public static final Demand ORDERED = new Demand(true, false);
  public static final Demand UNORDERED = new Demand(false, false);
  public static final Demand SHUFFLED = new Demand(false, true);

  /** For the child of an operator that keeps its input's order. */
  public Demand passedDown() {
    return ordered ? ORDERED : UNORDERED;
  }
}
