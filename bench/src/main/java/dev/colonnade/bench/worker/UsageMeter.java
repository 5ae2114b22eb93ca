package dev.colonnade.bench.worker;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.storage.BlockStatus;
import org.apache.spark.storage.StorageStatus;

/** Measures what Spark and its processes use from the meter's creation until {@link #stop}. */
final class UsageMeter {
  private static final Pattern PEAK_RESIDENT_KIB = Pattern.compile("VmHWM:\\s*(\\d+)");
  private static final long LISTENER_DRAIN_MILLIS = 120_000;

  private final SparkContext context;
  private final TaskTotals tasks = new TaskTotals();
  private final long heapBytesAtStart;

  UsageMeter(SparkContext context) throws TimeoutException {
    this.context = context;
    awaitListeners(context);
    heapBytesAtStart = liveHeapBytes();
    context.addSparkListener(tasks);
  }

  BlockResult.Usage stop() throws TimeoutException {
    awaitListeners(context);
    context.removeSparkListener(tasks);
    long cachedInMemory = 0;
    long cachedOnDisk = 0;
    for (StorageStatus executor : context.env().blockManager().master().getStorageStatus()) {
      for (BlockStatus block : asJava(executor.rddBlocks()).values()) {
        cachedInMemory += block.memSize();
        cachedOnDisk += block.diskSize();
      }
    }
    ProcessHandle driver = ProcessHandle.current();
    return new BlockResult.Usage(
        tasks.shuffleBytesWritten(),
        tasks.bytesSpilledToDisk(),
        tasks.peakMemoryBytes(),
        Stream.concat(Stream.of(driver), driver.descendants())
            .mapToLong(UsageMeter::peakResidentBytes)
            .sum(),
        cachedInMemory,
        cachedOnDisk,
        liveHeapBytes() - heapBytesAtStart);
  }

  private static void awaitListeners(SparkContext context) throws TimeoutException {
    context.listenerBus().waitUntilEmpty(LISTENER_DRAIN_MILLIS);
  }

  /** The collection also lets Spark drop earlier shuffles, so no run pays for the one before. */
  private static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Zero for a process that has just ended, and on a system with no /proc. */
  private static long peakResidentBytes(ProcessHandle process) {
    try {
      String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
      Matcher peak = PEAK_RESIDENT_KIB.matcher(status);
      return peak.find() ? Long.parseLong(peak.group(1)) * 1024 : 0;
    } catch (IOException e) {
      return 0;
    }
  }
}
