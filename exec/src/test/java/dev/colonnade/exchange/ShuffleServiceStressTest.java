package dev.colonnade.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** It starts a cluster of its own, so only {@code ./run stress} runs it. */
@EnabledIfSystemProperty(named = "colonnade.stress.rounds", matches = ".+")
class ShuffleServiceStressTest {
  @TempDir Path home;

  @Test
  void theShuffleServiceOutlivesAnExecutor() throws Exception {
    TransportConf transport = new TransportConf("shuffle", MapConfigProvider.EMPTY);
    try (TransportContext context =
            new TransportContext(transport, new ExternalBlockHandler(transport, null));
        TransportServer service = context.createServer("127.0.0.1", 0, List.of());
        LocalCluster cluster =
            new LocalCluster(
                home,
                new SparkConf()
                    .set("spark.shuffle.service.enabled", "true")
                    .set("spark.shuffle.service.port", String.valueOf(service.getPort())))) {
      Shuffled shuffled = Shuffled.on(cluster.spark());
      List<Long> mapIds = shuffled.mapIds();
      cluster.loseExecutor(
          () -> cluster.spark().sparkContext().killExecutor(shuffled.firstExecutor()));
      shuffled.assertEveryRow();
      assertThat(shuffled.mapIds()).isEqualTo(mapIds);
      assertThat(cluster.takeFetchFailures()).isEmpty();
    }
  }
}
