package dev.colonnade.engine;

import java.nio.ByteBuffer;

/** Checksums of native memory. */
public final class Checksums {
  private Checksums() {}

  /**
   * Fills {@code sums} with the CRC-32 of consecutive chunks of a direct buffer. Returns false if
   * the engine has no kernel for this CPU or this size of chunk.
   */
  public static native boolean crc32OfChunks(
      ByteBuffer bytes, int offset, int chunkBytes, int[] sums);
}
