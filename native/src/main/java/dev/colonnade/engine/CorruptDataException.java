package dev.colonnade.engine;

/** Bytes that aren't what their format promises. Whoever supplied them adds where they are from. */
public final class CorruptDataException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CorruptDataException(String message) {
    super(message);
  }
}
