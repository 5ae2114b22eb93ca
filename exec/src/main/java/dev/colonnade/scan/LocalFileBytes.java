package dev.colonnade.scan;

import dev.colonnade.engine.Checksums;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.jspecify.annotations.Nullable;

/**
 * A local file, read straight into native memory and checked there against Hadoop's .crc file.
 * Hadoop's own stream would copy every byte through the heap.
 */
final class LocalFileBytes implements FileBytes {
  /** A .crc file is "crc\0", the number of bytes that each sum covers, and then the sums. */
  private static final int CHECKSUM_MAGIC = 0x63726300;

  private static final int CHECKSUM_HEADER_BYTES = 8;
  private static final int MAX_BYTES_PER_SUM = 1 << 20;

  private final Path path;
  private final FileSystem.Statistics statistics;
  private final long length;
  private final int bytesPerSum;
  private final FileChannel data;
  private final @Nullable FileChannel sums;
  private final CRC32 crc = new CRC32();

  /** Gives nothing unless Hadoop would do no more than this class does. */
  static Optional<FileBytes> open(FileSystem fileSystem, Path path) throws IOException {
    if (!(fileSystem instanceof LocalFileSystem local) || !opensPlainly(local)) {
      return Optional.empty();
    }
    File sumFile = local.pathToFile(local.getChecksumFile(path));
    if (!local.getVerifyChecksum() || !sumFile.exists()) {
      return Optional.of(new LocalFileBytes(local, path, null, 1));
    }
    FileChannel sums = FileChannel.open(sumFile.toPath());
    try {
      ByteBuffer header = readFully(sums, 0, ByteBuffer.allocate(CHECKSUM_HEADER_BYTES));
      int bytesPerSum = header.getInt(Integer.BYTES);
      if (header.getInt(0) != CHECKSUM_MAGIC
          || bytesPerSum <= 0
          || bytesPerSum > MAX_BYTES_PER_SUM) {
        throw new IOException("An unusual checksum file: " + sumFile);
      }
      return Optional.of(new LocalFileBytes(local, path, sums, bytesPerSum));
    } catch (IOException | RuntimeException e) {
      sums.close();
      throw e;
    }
  }

  private static boolean opensPlainly(LocalFileSystem local) {
    try {
      return local.getRaw().getClass() == RawLocalFileSystem.class
          && local.getClass().getMethod("open", Path.class, int.class).getDeclaringClass()
              == ChecksumFileSystem.class;
    } catch (NoSuchMethodException e) {
      return false;
    }
  }

  // Spark's input metrics still add up the statistics that Hadoop has deprecated.
  @SuppressWarnings("deprecation")
  private LocalFileBytes(
      LocalFileSystem local, Path path, @Nullable FileChannel sums, int bytesPerSum)
      throws IOException {
    this.path = path;
    this.sums = sums;
    this.bytesPerSum = bytesPerSum;
    statistics = FileSystem.getStatistics("file", RawLocalFileSystem.class);
    File file = local.pathToFile(path);
    length = file.length();
    data = FileChannel.open(file.toPath());
  }

  @Override
  public int read(long offset, ByteBuffer out) throws IOException {
    int count = (int) Math.min(out.capacity(), length - offset);
    if (count <= 0) {
      return 0;
    }
    ByteBuffer bytes = readFully(data, offset, out.slice(0, count));
    statistics.incrementBytesRead(count);
    if (sums != null) {
      verify(sums, offset, bytes);
    }
    return count;
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public void close() throws IOException {
    try (sums) {
      data.close();
    }
  }

  private void verify(FileChannel sums, long offset, ByteBuffer bytes) throws IOException {
    int count = bytes.capacity();
    long firstSum = offset / bytesPerSum;
    int sumCount = (int) ((offset + count - 1) / bytesPerSum - firstSum + 1);
    ByteBuffer expected =
        readFully(
            sums,
            CHECKSUM_HEADER_BYTES + firstSum * Integer.BYTES,
            ByteBuffer.allocate(sumCount * Integer.BYTES));
    int headBytes = (int) Math.min(count, Math.floorMod(-offset, (long) bytesPerSum));
    int firstWhole = headBytes > 0 ? 1 : 0;
    int[] whole = new int[(count - headBytes) / bytesPerSum];
    int known =
        bytes.isDirect() && Checksums.crc32OfChunks(bytes, headBytes, bytesPerSum, whole)
            ? whole.length
            : 0;
    for (int sum = 0; sum < sumCount; sum++) {
      long begin = (firstSum + sum) * bytesPerSum;
      int actual =
          sum >= firstWhole && sum < firstWhole + known
              ? whole[sum - firstWhole]
              : sumFrom(begin, offset, bytes);
      if (actual != expected.getInt()) {
        throw new ChecksumException("Checksum error: " + path + " at " + begin, begin);
      }
    }
  }

  /**
   * The sum of the chunk at {@code begin}, which the bytes read at {@code offset} may not cover.
   */
  private int sumFrom(long begin, long offset, ByteBuffer bytes) throws IOException {
    long end = Math.min(begin + bytesPerSum, length);
    crc.reset();
    addUnread(begin, offset);
    crc.update(
        bytes
            .limit((int) Math.min(end - offset, bytes.capacity()))
            .position((int) Math.max(begin - offset, 0)));
    addUnread(offset + bytes.capacity(), end);
    return (int) crc.getValue();
  }

  /** Adds the bytes that share a sum with the first or last of those asked for, if any. */
  private void addUnread(long begin, long end) throws IOException {
    if (begin < end) {
      crc.update(readFully(data, begin, ByteBuffer.allocate((int) (end - begin))));
    }
  }

  private static ByteBuffer readFully(FileChannel channel, long offset, ByteBuffer out)
      throws IOException {
    while (out.hasRemaining()) {
      if (channel.read(out, offset + out.position()) < 0) {
        throw new EOFException("The file ends before byte " + (offset + out.limit()));
      }
    }
    return out.flip();
  }
}
