package dev.colonnade.bench.launch;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An amount of memory, written so that both Spark and the JVM read it. */
public record Size(long mebibytes) implements Comparable<Size> {
  private static final Pattern FORMAT = Pattern.compile("(\\d{1,9})([mg])b?");

  /** Reads {@code 512m}, {@code 8g} or {@code 0}. */
  public static Size parse(String text) {
    if (text.equals("0")) {
      return new Size(0);
    }
    Matcher size = FORMAT.matcher(text.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new IllegalArgumentException("'" + text + "' is not a size such as 512m or 8g");
    }
    return new Size(Long.parseLong(size.group(1)) * (size.group(2).equals("g") ? 1024 : 1));
  }

  @Override
  public int compareTo(Size other) {
    return Long.compare(mebibytes, other.mebibytes);
  }

  @Override
  public String toString() {
    return mebibytes % 1024 == 0 ? mebibytes / 1024 + "g" : mebibytes + "m";
  }
}
