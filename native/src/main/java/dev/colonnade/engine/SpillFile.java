package dev.colonnade.engine;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/** A temporary file, written once and then read any number of times. Closing it deletes it. */
public interface SpillFile extends WritableByteChannel {
  /** Ends the writing. */
  void finish() throws IOException;

  /** Reads a finished file from its start. */
  ReadableByteChannel open() throws IOException;
}
