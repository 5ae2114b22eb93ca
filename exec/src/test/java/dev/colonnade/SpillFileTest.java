package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.Outcome;
import dev.colonnade.testing.SqlHarness;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SpillFileTest {
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness()
          .withOffHeap("8m")
          .withDisks(2)
          .with("spark.io.encryption.enabled", "true")
          .with("spark.shuffle.spill.compress", "false");

  private static final String SECRET = "a-plain-secret";

  /** The spill files that exist while the sort puts out its first row, with their contents. */
  private static final Map<Path, String> SEEN = new ConcurrentHashMap<>();

  private static long lookAtFiles(long id) throws Exception {
    if (SEEN.isEmpty()) {
      for (File file : Scala.list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles())) {
        SEEN.put(file.toPath(), Files.readString(file.toPath(), StandardCharsets.ISO_8859_1));
      }
    }
    return id;
  }

  @Test
  void areEncryptedSpreadCountedAndRemoved() throws Exception {
    AtomicLong diskBytes = new AtomicLong();
    AtomicLong peakBytes = new AtomicLong();
    SQL.spark()
        .udf()
        .register("look", (UDF1<Long, Long>) SpillFileTest::lookAtFiles, DataTypes.LongType);
    SQL.spark()
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskEnd(SparkListenerTaskEnd end) {
                diskBytes.addAndGet(end.taskMetrics().diskBytesSpilled());
                peakBytes.addAndGet(end.taskMetrics().peakExecutionMemory());
              }
            });
    String sorted =
        "SELECT id, concat('%s', repeat('x', 60), id) s FROM range(0, 900000, 1, 1) SORT BY -id"
            .formatted(SECRET);
    Outcome outcome =
        SQL.run(spark -> spark.sql("SELECT look(id), s FROM (" + sorted + ") LIMIT 1"))
            .rethrow()
            .assertNativeOperators();
    SQL.spark().sparkContext().listenerBus().waitUntilEmpty();

    assertThat(outcome.rows()).singleElement().asString().startsWith("[899999, '" + SECRET);
    assertThat(diskBytes.get()).isPositive().isEqualTo(outcome.metric("spillSize"));
    assertThat(peakBytes.get()).isGreaterThan(4L << 20);
    assertThat(
            SEEN.keySet().stream()
                .map(file -> SQL.directory().relativize(file).getName(0).toString()))
        .contains("disk0", "disk1");
    assertThat(SEEN.values().stream().filter(bytes -> bytes.contains(SECRET)).count()).isZero();
    assertThat(SEEN.keySet()).noneMatch(Files::exists);
  }
}
