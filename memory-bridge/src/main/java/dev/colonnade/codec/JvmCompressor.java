package dev.colonnade.codec;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.colonnade.engine.Codec;
import dev.colonnade.engine.Compressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** One task's codecs. It keeps its Zstd contexts, which are costly to make, until it is closed. */
public final class JvmCompressor implements Compressor, AutoCloseable {
  private static final Codec[] CODECS = Codec.values();

  private final int zstdLevel;
  private @Nullable ZstdCompressCtx zstdCompressor;
  private @Nullable ZstdDecompressCtx zstdDecompressor;

  public JvmCompressor(int zstdLevel) {
    this.zstdLevel = zstdLevel;
  }

  @Override
  public synchronized int compress(int codec, ByteBuffer in, ByteBuffer out) throws IOException {
    return switch (CODECS[codec]) {
      case LZ4 ->
          Lz4.FACTORY.fastCompressor().compress(in, 0, in.capacity(), out, 0, out.capacity());
      case ZSTD -> zstdCompressor().compress(out, in);
      case SNAPPY -> Snappy.compress(in, out);
      case NONE -> throw new IllegalArgumentException("There is nothing to compress with");
    };
  }

  @Override
  public synchronized int decompress(int codec, ByteBuffer in, ByteBuffer out) {
    try {
      return switch (CODECS[codec]) {
        case LZ4 ->
            Lz4.FACTORY.safeDecompressor().decompress(in, 0, in.capacity(), out, 0, out.capacity());
        case ZSTD -> zstdDecompressor().decompress(out, in);
        // Snappy writes as many bytes as its input claims, whatever the room.
        case SNAPPY ->
            Snappy.uncompressedLength(in) == out.capacity() ? Snappy.uncompress(in, out) : -1;
        case NONE -> throw new IllegalArgumentException("There is nothing to decompress with");
      };
    } catch (IOException | LZ4Exception | ZstdException damaged) {
      return -1;
    }
  }

  @Override
  public synchronized void close() {
    if (zstdCompressor != null) {
      zstdCompressor.close();
    }
    if (zstdDecompressor != null) {
      zstdDecompressor.close();
    }
  }

  private ZstdCompressCtx zstdCompressor() {
    if (zstdCompressor == null) {
      zstdCompressor = new ZstdCompressCtx().setLevel(zstdLevel);
    }
    return zstdCompressor;
  }

  private ZstdDecompressCtx zstdDecompressor() {
    if (zstdDecompressor == null) {
      zstdDecompressor = new ZstdDecompressCtx();
    }
    return zstdDecompressor;
  }

  /** Looked up once, because the lookup takes a global lock, and only if LZ4 is used. */
  private static final class Lz4 {
    static final LZ4Factory FACTORY = LZ4Factory.fastestInstance();
  }
}
