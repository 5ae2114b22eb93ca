package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.colonnade.testing.SqlHarness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With no off-heap pool, native bytes are charged to the heap's. */
class OnHeapPoolTest {
  @RegisterExtension
  static final SqlHarness SQL =
      new SqlHarness()
          .with("spark.memory.offHeap.enabled", "false")
          .with("spark.memory.fraction", "0.02");

  @Test
  void nativeOperatorsSpillWithinIt() {
    SQL.set("spark.sql.shuffle.partitions", 1);
    assertThat(
            SQL.assertNative(
                    "SELECT count(*), sum(n) FROM (SELECT id * 7919 % 2000003, count(*) n FROM range(0, 2000000, 1, 1) GROUP BY 1)")
                .metric("spillSize"))
        .isPositive();
  }
}
