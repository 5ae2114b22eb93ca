package dev.colonnade.cache;

import static dev.colonnade.engine.SegmentSource.PAGE_BYTES;

import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/** Bytes in pages, because G1 would round one large array up to whole regions. */
final class HeapPayload implements Payload {
  private final int size;
  private final byte[][] pages;

  HeapPayload(int size) {
    this.size = size;
    pages = new byte[(int) ((size + (PAGE_BYTES - 1L)) / PAGE_BYTES)][];
    Arrays.setAll(pages, page -> new byte[Math.min(PAGE_BYTES, size - page * PAGE_BYTES)]);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean isOffHeap() {
    return false;
  }

  @Override
  public void fill(long address) {
    long next = address;
    for (byte[] page : pages) {
      Platform.copyMemory(null, next, page, Platform.BYTE_ARRAY_OFFSET, page.length);
      next += page.length;
    }
  }

  @Override
  public void write(int offset, byte[] from, int length) {
    forEachRun(
        offset, length, (page, at, done, run) -> System.arraycopy(from, done, page, at, run));
  }

  @Override
  public void read(int offset, byte[] to, int length) {
    forEachRun(offset, length, (page, at, done, run) -> System.arraycopy(page, at, to, done, run));
  }

  byte[][] pages() {
    return pages;
  }

  @Override
  public void retain() {}

  @Override
  public void release() {}

  private void forEachRun(int offset, int length, RunCopier copier) {
    for (int done = 0; done < length; ) {
      int at = (offset + done) % PAGE_BYTES;
      int run = Math.min(length - done, PAGE_BYTES - at);
      copier.copy(pages[(offset + done) / PAGE_BYTES], at, done, run);
      done += run;
    }
  }

  private interface RunCopier {
    void copy(byte[] page, int offsetInPage, int bytesDone, int length);
  }
}
