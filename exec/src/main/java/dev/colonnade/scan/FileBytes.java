package dev.colonnade.scan;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file that is read at any offset, by one thread at a time. */
interface FileBytes extends Closeable {
  /** Fills all of {@code out}, or as much as the file has left, and returns how much that is. */
  int read(long offset, ByteBuffer out) throws IOException;

  /** Whether each read may cost a request. */
  boolean isRemote();
}
