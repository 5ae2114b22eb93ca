package dev.colonnade.bench.launch;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.FileUtils;

/**
 * Directories that are costly to make, so are made once. Each gets its name only when it is
 * complete, and processes that want the same one take turns.
 */
public final class DirectoryCache {
  /** Fills an empty directory, or throws. */
  public interface Producer {
    void fill(Path directory) throws IOException, InterruptedException;
  }

  private final Path root;

  DirectoryCache(Path root) {
    this.root = root;
  }

  public Path get(String name, Producer producer) throws IOException, InterruptedException {
    Path complete = root.resolve(name);
    if (Files.isDirectory(complete)) {
      return complete;
    }
    try (FileChannel lock =
        FileChannel.open(
            root.resolve("." + name + ".lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      if (lock.tryLock() == null) {
        System.out.printf("Waiting for another process that is making %s%n", complete);
        lock.lock();
      }
      if (!Files.isDirectory(complete)) {
        Path partial = root.resolve(name + ".partial");
        FileUtils.deleteDirectory(partial.toFile());
        producer.fill(Files.createDirectory(partial));
        Files.move(partial, complete, StandardCopyOption.ATOMIC_MOVE);
      }
    }
    return complete;
  }
}
