package dev.colonnade.engine;

/** A failure of the engine itself, and never of the user's query or data. */
public final class EngineException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public EngineException(String message) {
    super(message);
  }
}
