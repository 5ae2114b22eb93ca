package dev.colonnade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.colonnade.cache.CacheKryoRegistrator;
import dev.colonnade.cache.ColumnarCacheSerializer;
import dev.colonnade.engine.NativeLibrary;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.KryoSerializer;
import org.junit.jupiter.api.Test;

class InstallerTest {
  private final SparkConf conf = new SparkConf(false).setMaster("local[2]");

  @Test
  void thePluginAloneTurnsEverythingOn() {
    assertThat(Installer.install(conf, "4.1.2", NativeLibrary::failure)).isTrue();
    assertThat(conf.get("spark.sql.extensions")).isEqualTo(ColonnadeExtensions.class.getName());
    assertThat(conf.get("spark.shuffle.manager"))
        .isEqualTo(dev.colonnade.shuffle.ColumnarShuffleManager.class.getName());
    assertThat(conf.get("spark.sql.cache.serializer"))
        .isEqualTo(ColumnarCacheSerializer.class.getName());
    assertThat(conf.getSizeAsMb("spark.memory.offHeap.size")).isPositive();
  }

  @Test
  void theUsersOwnChoicesWin() {
    conf.set("spark.sql.extensions", "a.B")
        .set("spark.shuffle.manager", "c.D")
        .set("spark.sql.cache.serializer", "e.F");
    Installer.install(conf, "4.1.0", NativeLibrary::failure);
    Installer.install(conf, "4.1.0", NativeLibrary::failure);
    assertThat(conf.get("spark.sql.extensions"))
        .isEqualTo("a.B," + ColonnadeExtensions.class.getName());
    assertThat(conf.get("spark.shuffle.manager")).isEqualTo("c.D");
    assertThat(conf.get("spark.sql.cache.serializer")).isEqualTo("e.F");
  }

  @Test
  void theCacheStaysSparksUntilAStrictKryoKnowsItsClass() {
    conf.set("spark.serializer", KryoSerializer.class.getName())
        .set("spark.kryo.registrationRequired", "true ");
    assertThat(Installer.install(conf, "4.1.2", NativeLibrary::failure)).isTrue();
    assertThat(conf.contains("spark.sql.cache.serializer")).isFalse();

    conf.set("spark.kryo.registrator", "a.B," + CacheKryoRegistrator.class.getName());
    Installer.install(conf, "4.1.2", NativeLibrary::failure);
    assertThat(conf.get("spark.sql.cache.serializer"))
        .isEqualTo(ColumnarCacheSerializer.class.getName());
  }

  @Test
  void kryosSettingsDoNotMatterUnderAnotherSerializer() {
    conf.set("spark.kryo.registrationRequired", "true");
    Installer.install(conf, "4.1.2", NativeLibrary::failure);
    assertThat(conf.get("spark.sql.cache.serializer"))
        .isEqualTo(ColumnarCacheSerializer.class.getName());
  }

  @Test
  void anotherSparkOrNoLibraryOrTheOffSwitchChangesNothing() {
    assertThat(Installer.install(conf, "4.10.0", NativeLibrary::failure)).isFalse();
    assertThat(Installer.install(conf, "4.1.2", () -> Optional.of("no library"))).isFalse();
    assertThat(
            Installer.install(conf.set(Settings.ENABLED, "false"), "4.1.2", NativeLibrary::failure))
        .isFalse();
    assertThat(conf.getAll()).hasSize(2);
  }

  @Test
  void aMistypedSwitchIsNamed() {
    assertThatThrownBy(
            () ->
                Installer.install(
                    conf.set(Settings.ENABLED, "no"), "4.1.2", NativeLibrary::failure))
        .hasMessage("spark.colonnade.enabled must be true or false, but is 'no'");
  }
}
