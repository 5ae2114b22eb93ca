package dev.colonnade.shuffle;

import dev.colonnade.engine.ShuffleWriters.BlockSink;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.shuffle.checksum.ShuffleChecksumSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes one map output through Spark's storage API, with Spark's checksums and encryption. Closing
 * it before it is committed removes what was written.
 *
 * <p>A partition's bytes are a segment: each block after its length, and then the complement of the
 * partition's number. Without that last word, a file cut between two blocks would look whole.
 */
final class SegmentWriter implements BlockSink, ShuffleChecksumSupport, AutoCloseable {
  private static final int BUFFER_BYTES = 64 << 10;

  private final ShuffleMapOutputWriter output;
  private final SerializerManager encryption;
  private final Checksum[] checksums;
  private final ByteBuffer pending = ByteBuffer.allocate(BUFFER_BYTES);
  private @Nullable OutputStream segment;
  private int segmentPartition = -1;
  private boolean committed;

  SegmentWriter(ShuffleMapOutputWriter output, int partitionCount, SparkEnv env) {
    this.output = output;
    encryption = env.serializerManager();
    checksums = createPartitionChecksums(partitionCount, env.conf());
  }

  @Override
  public void write(int partition, ByteBuffer block) throws IOException {
    OutputStream stream = segmentOf(partition);
    putWord(stream, block.remaining());
    while (block.hasRemaining()) {
      if (!pending.hasRemaining()) {
        flush(stream);
      }
      int count = Math.min(block.remaining(), pending.remaining());
      block.get(pending.array(), pending.arrayOffset() + pending.position(), count);
      pending.position(pending.position() + count);
    }
  }

  /** Returns the length of each partition. */
  long[] commit() throws IOException {
    endSegment();
    long[] lengths = output.commitAllPartitions(getChecksumValues(checksums)).getPartitionLengths();
    committed = true;
    return lengths;
  }

  @Override
  public void close() throws IOException {
    if (!committed) {
      output.abort(new IOException("The map task failed"));
    }
  }

  private OutputStream segmentOf(int partition) throws IOException {
    if (segment == null || partition != segmentPartition) {
      endSegment();
      OutputStream file = output.getPartitionWriter(partition).openStream();
      segment =
          encryption.wrapForEncryption(
              checksums.length == 0 ? file : new CheckedOutputStream(file, checksums[partition]));
      segmentPartition = partition;
    }
    return segment;
  }

  private void endSegment() throws IOException {
    if (segment != null) {
      putWord(segment, ~segmentPartition);
      flush(segment);
      segment.close();
    }
  }

  private void putWord(OutputStream stream, int word) throws IOException {
    if (pending.remaining() < Integer.BYTES) {
      flush(stream);
    }
    pending.putInt(word);
  }

  private void flush(OutputStream stream) throws IOException {
    stream.write(pending.array(), pending.arrayOffset(), pending.position());
    pending.clear();
  }
}
