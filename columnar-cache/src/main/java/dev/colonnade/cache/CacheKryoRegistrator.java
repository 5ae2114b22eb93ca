package dev.colonnade.cache;

import com.esotericsoftware.kryo.Kryo;
import org.apache.spark.serializer.KryoRegistrator;

/**
 * For {@code spark.kryo.registrator}, where {@code spark.kryo.registrationRequired} is on. Only the
 * user can add it: set any later, it would shift class ids between the driver and the executors.
 */
public final class CacheKryoRegistrator implements KryoRegistrator {
  @Override
  public void registerClasses(Kryo kryo) {
    kryo.register(Segment.class);
  }
}
