package dev.colonnade.batch;

import dev.colonnade.engine.BlockFormat;
import dev.colonnade.engine.Codec;
import dev.colonnade.memory.NativeTask;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Iterator;

/** Turns native batches into encoded blocks on the heap, and back. */
public final class Blocks {
  private Blocks() {}

  /** The result names its codec but not its schema, and may be concatenated with others. */
  public static byte[] encode(NativeBatch batch, Codec codec) {
    byte[][] encoded = new byte[1][];
    batch
        .handle()
        .task()
        .call(
            task -> {
              batch.handle().run(self -> encoded[0] = BlockFormat.encode(task, self, codec.code()));
              return 0;
            });
    return encoded[0];
  }

  /** The rows of the blocks, in order. Small blocks are joined into full batches. */
  public static NativeSourceIterator decode(
      NativeTask task, BatchSchema schema, Iterator<byte[]> blocks) {
    return new NativeSourceIterator(
        task, schema, self -> BlockFormat.openReader(self, schema.codes(), channelOf(blocks)));
  }

  /** The arrays as one stream, which is how the engine's block reader takes them. */
  public static ReadableByteChannel channelOf(Iterator<byte[]> blocks) {
    return new ReadableByteChannel() {
      private byte[] block = new byte[0];
      private int position;

      @Override
      public int read(ByteBuffer out) {
        while (position == block.length) {
          if (!blocks.hasNext()) {
            return -1;
          }
          block = blocks.next();
          position = 0;
        }
        int count = Math.min(out.remaining(), block.length - position);
        out.put(block, position, count);
        position += count;
        return count;
      }

      @Override
      public boolean isOpen() {
        return true;
      }

      @Override
      public void close() {}
    };
  }
}
