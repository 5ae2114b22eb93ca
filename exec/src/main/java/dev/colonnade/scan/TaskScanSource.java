package dev.colonnade.scan;

import static java.util.Objects.requireNonNull;

import dev.colonnade.engine.CorruptDataException;
import dev.colonnade.engine.ScanSource;
import dev.colonnade.engine.ScanUnit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** One task's splits. Spark's scan opens each in turn, and closes the last with the task. */
final class TaskScanSource implements ScanSource {
  private static final int GZIP_BUFFER_BYTES = 16 << 10;

  private final Iterator<?> steps;
  private @Nullable FileBytes file;
  private String path = "";

  TaskScanSource(Iterator<?> steps) {
    this.steps = steps;
  }

  @Override
  public @Nullable ScanUnit next() {
    if (!steps.hasNext()) {
      return null;
    }
    ScanStep step = (ScanStep) steps.next();
    file = step.file();
    path = InputFileBlockHolder.getInputFilePath().toString();
    return step.unit();
  }

  @Override
  public int read(long offset, ByteBuffer out) {
    try {
      return requireNonNull(file).read(offset, out);
    } catch (IOException | RuntimeException e) {
      throw failedToRead(e);
    }
  }

  @Override
  public boolean gunzip(ByteBuffer in, ByteBuffer out) {
    try (InputStream stream =
        new GZIPInputStream(ByteBufferInputStream.wrap(in), GZIP_BUFFER_BYTES)) {
      ReadableByteChannel channel = Channels.newChannel(stream);
      while (out.hasRemaining()) {
        if (channel.read(out) < 0) {
          return false;
        }
      }
      // Reading on to the end verifies the checksum.
      return stream.read() < 0;
    } catch (IOException damaged) {
      return false;
    }
  }

  @Override
  public void throwDamaged(String problem) {
    throw failedToRead(new CorruptDataException("The Parquet file is damaged: " + problem));
  }

  /** Spark throws its error, which names the file, rather than return it. */
  private IllegalStateException failedToRead(Exception cause) {
    return new IllegalStateException(FileDataSourceV2.attachFilePath(() -> path, cause));
  }
}
