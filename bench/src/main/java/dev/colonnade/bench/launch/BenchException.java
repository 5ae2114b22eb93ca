package dev.colonnade.bench.launch;

/** A failure whose message tells the user all there is to know, so it needs no stack trace. */
public final class BenchException extends RuntimeException {
  public BenchException(String message) {
    super(message);
  }
}
