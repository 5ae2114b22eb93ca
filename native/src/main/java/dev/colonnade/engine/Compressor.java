package dev.colonnade.engine;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Compresses raw blocks for the engine, from any thread. The codec is a {@link Codec#code()}. The
 * buffers are direct, are used whole, and are valid only during the call.
 */
public interface Compressor {
  /** Returns the bytes written. {@code out} is large enough. */
  int compress(int codec, ByteBuffer in, ByteBuffer out) throws IOException;

  /** Returns the bytes written, or -1 if {@code in} is damaged or doesn't fit. */
  int decompress(int codec, ByteBuffer in, ByteBuffer out);
}
