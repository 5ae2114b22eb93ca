package dev.colonnade.scan;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.io.SeekableInputStream;

/** A file of any Hadoop FileSystem, read through the stream that its footer came from. */
record HadoopFileBytes(SeekableInputStream stream, long length) implements FileBytes {
  @Override
  public int read(long offset, ByteBuffer out) throws IOException {
    int count = (int) Math.min(out.capacity(), length - offset);
    if (count <= 0) {
      return 0;
    }
    if (stream.getPos() != offset) {
      stream.seek(offset);
    }
    stream.readFully(out.slice(0, count));
    return count;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
