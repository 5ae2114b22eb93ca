package dev.colonnade.engine;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** Loads the engine from the jar, once for each class loader. */
public final class NativeLibrary {
  private static final String RESOURCE = "linux-x86_64/libcolonnade.so";
  private static final Optional<String> FAILURE = load();

  private NativeLibrary() {}

  /** Why the engine can't run in this JVM, or nothing if it has been loaded. */
  public static Optional<String> failure() {
    return FAILURE;
  }

  /** The instruction set that the kernels use on this CPU. */
  public static native String instructionSet();

  /** Returns whether the CPU has the baseline instructions. */
  private static native boolean initialize();

  private static Optional<String> load() {
    String platform = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    if (!platform.equals("Linux amd64")) {
      return Optional.of(
          "the native library is built for Linux on x86-64, and this is " + platform);
    }
    try (InputStream library = NativeLibrary.class.getResourceAsStream(RESOURCE)) {
      if (library == null) {
        return Optional.of("the jar has no " + RESOURCE);
      }
      Path copy = Files.createTempFile("libcolonnade", ".so");
      try {
        Files.copy(library, copy, StandardCopyOption.REPLACE_EXISTING);
        System.load(copy.toString());
      } finally {
        Files.delete(copy);
      }
      return initialize() ? Optional.empty() : Optional.of("this CPU lacks SSE4.2");
    } catch (IOException | LinkageError e) {
      return Optional.of("the native library did not load from java.io.tmpdir: " + e);
    }
  }
}
