package dev.colonnade.bench.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterTest {
  @Test
  void userSettingsWinOverTheEngines() {
    Cluster cluster =
        new Cluster("local", Size.parse("4g"), Size.parse("256m"), Map.of("a", "user"), List.of());
    assertThat(cluster.sparkConf(Map.of("a", "engine", "b", "engine")))
        .containsEntry("a", "user")
        .containsEntry("b", "engine")
        .containsEntry("spark.memory.offHeap.size", "256m");
  }

  @Test
  void executorsFitALocalClustersWorkers() {
    Cluster cluster =
        new Cluster("local-cluster[2,1,2048]", Size.parse("4g"), new Size(0), Map.of(), List.of());
    assertThat(cluster.sparkConf(Map.of()))
        .containsEntry("spark.executor.memory", "2g")
        .doesNotContainKey("spark.memory.offHeap.enabled");
  }
}
