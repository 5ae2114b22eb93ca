package dev.colonnade.cache;

import org.apache.spark.SparkEnv;
import org.apache.spark.storage.RDDBlockId;
import scala.Option;
import scala.collection.Iterator;

/** The cache's use of Spark's private block manager. */
final class BlockStore {
  private BlockStore() {}

  /** Whether this very object is among the values that Spark has in memory for the block. */
  @SuppressWarnings("ReferenceEquality")
  static boolean holds(RDDBlockId block, int index, Object value) {
    SparkEnv env = SparkEnv.get();
    if (env == null) {
      return false;
    }
    Option<Iterator<Object>> values = env.blockManager().memoryStore().getValues(block);
    if (values.isEmpty()) {
      return false;
    }
    Iterator<Object> rest = values.get().drop(index);
    return rest.hasNext() && rest.next() == value;
  }

  /** Returns at once. Each copy goes when its readers, the caller among them, have let go of it. */
  static void dropEverywhere(RDDBlockId block) {
    SparkEnv.get().blockManager().master().removeBlock(block);
  }
}
