package dev.colonnade;

import dev.colonnade.engine.NativeLibrary;
import dev.colonnade.memory.OffHeapSizing;
import dev.colonnade.planner.FallbackExplainer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes the driver's settings so that Spark uses Colonnade, or changes none of them. */
final class Installer {
  private static final Logger LOG = LoggerFactory.getLogger(Installer.class);
  private static final String SUPPORTED_SPARK = "4.1.";

  // Names, since loading these classes would fail on another version of Spark.
  private static final String EXTENSIONS = "dev.colonnade.ColonnadeExtensions";
  private static final String SHUFFLE_MANAGER = "dev.colonnade.shuffle.ColumnarShuffleManager";
  private static final String CACHE_SERIALIZER = "dev.colonnade.cache.ColumnarCacheSerializer";

  private Installer() {}

  /** Returns whether it did. */
  static boolean install(
      SparkConf conf, String sparkVersion, Supplier<Optional<String>> libraryFailure) {
    if (!Settings.isEnabledAtSubmit(conf)) {
      LOG.info("Colonnade is off, because {} is false", Settings.ENABLED);
      return false;
    }
    Optional<String> obstacle =
        sparkVersion.startsWith(SUPPORTED_SPARK)
            ? libraryFailure.get()
            : Optional.of(
                "it is built for Spark %sx, and this is %s"
                    .formatted(SUPPORTED_SPARK, sparkVersion));
    if (obstacle.isPresent()) {
      LOG.warn("Colonnade is off, and the job runs on stock Spark: {}", obstacle.get());
      return false;
    }
    append(conf, "spark.sql.extensions", EXTENSIONS);
    append(conf, "spark.sql.extendedExplainProviders", FallbackExplainer.class.getName());
    conf.setIfMissing("spark.shuffle.manager", SHUFFLE_MANAGER);
    conf.setIfMissing("spark.sql.cache.serializer", CACHE_SERIALIZER);
    LOG.info(
        "Colonnade is on, with {} kernels. {}",
        NativeLibrary.instructionSet(),
        OffHeapSizing.apply(conf));
    return true;
  }

  private static void append(SparkConf conf, String setting, String className) {
    String given = conf.get(setting, "");
    if (Arrays.stream(given.split(",")).map(String::strip).noneMatch(className::equals)) {
      conf.set(setting, given.isBlank() ? className : given + "," + className);
    }
  }
}
