package dev.colonnade.engine;

/** In the order of the engine's Codec. */
public enum Codec {
  NONE,
  LZ4,
  ZSTD,
  SNAPPY;

  /** The form in which a codec crosses JNI. */
  @SuppressWarnings("EnumOrdinal")
  public int code() {
    return ordinal();
  }
}
