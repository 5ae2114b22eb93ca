package dev.colonnade.cache;

import static dev.colonnade.cache.CacheFixture.await;
import static dev.colonnade.cache.CacheFixture.blocks;
import static dev.colonnade.cache.CacheFixture.cache;
import static dev.colonnade.cache.CacheFixture.digest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.rdd.RDD;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import scala.Option;

/** Every storage level, and damage on disk, under each of Spark's serializers. */
class SerializationTest {
  static Stream<Map<String, Object>> serializers() {
    String kryo = KryoSerializer.class.getName();
    return Stream.of(
        Map.of(),
        Map.of("spark.serializer", kryo, "spark.rdd.compress", true),
        Map.of(
            "spark.serializer",
            kryo,
            "spark.kryo.registrationRequired",
            true,
            "spark.kryo.registrator",
            CacheKryoRegistrator.class.getName()));
  }

  @ParameterizedTest
  @MethodSource("serializers")
  void storesAtEveryLevelAndNoticesDamage(Map<String, Object> settings) throws IOException {
    try (CacheFixture fixture = new CacheFixture(settings)) {
      Dataset<Row> table = fixture.noise(200_000);
      Row expected = digest(table);
      for (StorageLevel level :
          List.of(
              StorageLevel.NONE(),
              StorageLevel.MEMORY_ONLY_SER(),
              StorageLevel.MEMORY_AND_DISK_2(),
              StorageLevel.DISK_ONLY(),
              StorageLevel.OFF_HEAP())) {
        table.persist(level);
        assertThat(digest(table)).isEqualTo(expected);
        evict();
        assertThat(NativePayload.liveBytes()).isZero();
        assertThat(digest(table)).isEqualTo(expected);
        fixture.clear();
      }

      List<UnaryOperator<byte[]>> damages =
          List.of(
              bytes -> new byte[0],
              bytes -> Arrays.copyOf(bytes, bytes.length * 3 / 4),
              bytes -> flip(bytes, 0),
              bytes -> flip(bytes, bytes.length * 3 / 4));
      RDD<?> stored = cache(table, StorageLevel.OFF_HEAP());
      for (UnaryOperator<byte[]> damage : damages) {
        evict();
        RDDBlockId block = new RDDBlockId(stored.id(), 1);
        Path file = SparkEnv.get().blockManager().diskBlockManager().getFile(block).toPath();
        Files.write(file, damage.apply(Files.readAllBytes(file)));
        assertThatThrownBy(() -> digest(table))
            .hasMessageContaining("Block " + block + " of a cached table could not be read");
        await(() -> !blocks(stored).contains(block));
        await(() -> SparkEnv.get().blockManager().master().getLocations(block).isEmpty());
        fixture.awaitIdle();
        assertThat(digest(table)).isEqualTo(expected);
      }
      fixture.clear();
    }
  }

  private static byte[] flip(byte[] bytes, int position) {
    bytes[position] ^= 0x10;
    return bytes;
  }

  /** Drops every block from off-heap memory, as a task that needs that memory would. */
  private static void evict() {
    BlockManager blocks = SparkEnv.get().blockManager();
    long used = CacheFixture.offHeapStorageBytes();
    if (used > 0) {
      blocks.memoryStore().evictBlocksToFreeSpace(Option.empty(), used, MemoryMode.OFF_HEAP);
    }
  }
}
