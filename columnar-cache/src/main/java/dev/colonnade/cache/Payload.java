package dev.colonnade.cache;

/** The bytes of a segment. Its maker fills it, and then any number of threads may read it. */
sealed interface Payload permits HeapPayload, NativePayload {
  /** Not yet filled. Its one reference is the caller's. */
  static Payload allocate(int size, boolean offHeap) {
    return offHeap ? new NativePayload(size) : new HeapPayload(size);
  }

  int size();

  boolean isOffHeap();

  /** Copies the whole payload from native memory. */
  void fill(long address);

  /** Copies from the start of {@code from}. */
  void write(int offset, byte[] from, int length);

  /** Copies to the start of {@code to}. */
  void read(int offset, byte[] to, int length);

  /** Keeps the bytes until {@link #release}. Throws if they have been freed. */
  void retain();

  void release();
}
