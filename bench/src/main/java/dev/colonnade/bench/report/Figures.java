package dev.colonnade.bench.report;

import java.util.Locale;

/** How reports write numbers. NaN stands for the time of an engine that failed. */
final class Figures {
  private static final double BYTES_PER_MIB = 1 << 20;

  private Figures() {}

  static String seconds(double seconds) {
    return Double.isNaN(seconds) ? "failed" : String.format(Locale.ROOT, "%.2f", seconds);
  }

  static String ratio(double ratio) {
    return Double.isFinite(ratio) ? String.format(Locale.ROOT, "%.2fx", ratio) : "-";
  }

  static String mebibytes(long bytes) {
    return String.format(Locale.ROOT, "%,.1f", bytes / BYTES_PER_MIB);
  }
}
