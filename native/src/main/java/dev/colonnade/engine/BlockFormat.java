package dev.colonnade.engine;

import java.nio.channels.ReadableByteChannel;

/** The engine's block format. {@code types} are {@link ColumnType#code()}s. */
public final class BlockFormat {
  private BlockFormat() {}

  /** Returns a batch as whole blocks. The codec is a {@link Codec#code()}. */
  public static native byte[] encode(long task, long batch, int codec);

  /**
   * Returns a native BatchSource of the blocks in a blocking channel, which the caller closes. It
   * reads no further than the block that it is decoding, and throws {@link CorruptDataException}.
   */
  public static native long openReader(long task, int[] types, ReadableByteChannel blocks);
}
