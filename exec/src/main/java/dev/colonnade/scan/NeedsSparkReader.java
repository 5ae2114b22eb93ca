package dev.colonnade.scan;

/** Says why a file can't be decoded natively. It is no failure, so it has no stack trace. */
final class NeedsSparkReader extends Exception {
  private static final long serialVersionUID = 1L;

  NeedsSparkReader(String reason) {
    super(reason, null, false, false);
  }
}
