package dev.colonnade;

import dev.colonnade.memory.OffHeapSizing;
import dev.colonnade.planner.FallbackExplainer;
import dev.colonnade.setup.Setup;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes the driver's settings so that Spark uses Colonnade, or changes none of them. */
final class Installer {
  private static final Logger LOG = LoggerFactory.getLogger(Installer.class);

  private static final String CACHE_SERIALIZER_KEY = "spark.sql.cache.serializer";
  private static final String JAVA_SERIALIZER = JavaSerializer.class.getName();

  // Names, since loading these classes would fail on another version of Spark.
  private static final String SHUFFLE_MANAGER = "dev.colonnade.shuffle.ColumnarShuffleManager";
  private static final String CACHE_SERIALIZER = "dev.colonnade.cache.ColumnarCacheSerializer";
  private static final String CACHE_REGISTRATOR = "dev.colonnade.cache.CacheKryoRegistrator";

  private Installer() {}

  /** Returns whether it did. */
  static boolean install(
      SparkConf conf, String sparkVersion, Supplier<Optional<String>> libraryFailure) {
    if (!Setup.checkSettings(conf)) {
      LOG.info("Colonnade is off, because {} is false", Settings.ENABLED);
      return false;
    }
    Optional<String> obstacle = Setup.obstacle(sparkVersion, libraryFailure);
    if (obstacle.isPresent()) {
      LOG.warn("Colonnade is off, and the job runs on stock Spark: {}", obstacle.get());
      return false;
    }
    Setup.addPlannerRule(conf);
    Setup.append(conf, "spark.sql.extendedExplainProviders", FallbackExplainer.class.getName());
    conf.setIfMissing("spark.shuffle.manager", SHUFFLE_MANAGER);
    installCache(conf);
    conf.set(Setup.BUILD, BuildInfo.describe());
    LOG.info("Colonnade is on. {}. {}", conf.get(Setup.BUILD), OffHeapSizing.apply(conf));
    return true;
  }

  /** Kryo's classes are settled before a plugin starts, so only the user can register ours. */
  private static void installCache(SparkConf conf) {
    if (conf.contains(CACHE_SERIALIZER_KEY)) {
      return;
    }
    if (!conf.get("spark.serializer", JAVA_SERIALIZER).equals(JAVA_SERIALIZER)
        && conf.get("spark.kryo.registrationRequired", "false").strip().equalsIgnoreCase("true")
        && !conf.get("spark.kryo.registrator", "").contains(CACHE_REGISTRATOR)) {
      LOG.warn(
          "Cached tables stay in Spark's format, because spark.kryo.registrationRequired is true. Add {} to spark.kryo.registrator to use Colonnade's.",
          CACHE_REGISTRATOR);
    } else {
      conf.set(CACHE_SERIALIZER_KEY, CACHE_SERIALIZER);
    }
  }
}
