package dev.colonnade.engine;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The Parquet files of one task, as the engine's scan asks for them on the thread that pulls it.
 */
public interface ScanSource {
  /** Returns null at the end. */
  @Nullable ScanUnit next();

  /**
   * Fills {@code out} from the file of the last row group, and returns the bytes read, which are
   * fewer only at the end of the file. The buffer is direct, and valid only during the call.
   */
  int read(long offset, ByteBuffer out);

  /** Returns whether {@code in} is gzip for exactly the size of {@code out}. Both are as above. */
  boolean gunzip(ByteBuffer in, ByteBuffer out);

  /** Throws the error for damage in that file. */
  void throwDamaged(String problem);
}
