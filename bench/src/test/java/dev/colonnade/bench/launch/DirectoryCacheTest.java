package dev.colonnade.bench.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryCacheTest {
  @Test
  void keepsOnlyTheFirstCompleteAttempt(@TempDir Path root) throws Exception {
    DirectoryCache cache = new DirectoryCache(root);
    DirectoryCache.Producer interrupted =
        directory -> {
          Files.createFile(directory.resolve("half"));
          throw new IOException("disk full");
        };
    assertThatIOException().isThrownBy(() -> cache.get("data", interrupted));

    cache.get("data", directory -> Files.createFile(directory.resolve("whole")));

    assertThat(cache.get("data", interrupted).toFile().list()).containsExactly("whole");
  }
}
