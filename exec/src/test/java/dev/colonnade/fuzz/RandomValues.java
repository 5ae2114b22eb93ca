package dev.colonnade.fuzz;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Small values, and a share of those at the edges of their types. */
record RandomValues(Random random, double edgeShare) {
  private static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "a",
          "A b",
          "é",
          "ß😀",
          "%",
          "0",
          "-1",
          " 12 ",
          "1.50",
          "1e3",
          "NaN",
          "true",
          "2147483648",
          "2000-02-29",
          "1582-10-10",
          "2021-03-14 02:30:00",
          "twelve bytes",
          "thirteen byte",
          "a long and repeated text, a long and repeated text 1");
  private static final List<Double> REALS =
      List.of(
          0.0,
          -0.0,
          0.5,
          -2.5,
          1.005,
          1e-7,
          1e15,
          0x1p63,
          Double.NaN,
          Double.MIN_VALUE,
          Double.MAX_VALUE,
          Double.POSITIVE_INFINITY,
          Double.NEGATIVE_INFINITY);
  private static final List<String> TIMES =
      List.of(
          "0001-01-02T00:00:00Z",
          "1582-10-15T00:00:00Z",
          "1883-11-18T19:59:59Z",
          "1969-12-31T23:59:59.999999Z",
          "2018-11-04T02:30:00Z",
          "2021-03-14T10:00:00Z",
          "2021-11-07T08:30:00Z",
          "2400-02-29T12:00:00Z",
          "9999-12-30T23:59:59Z");

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Supplier<Object> withNulls(Supplier<Object> values) {
    double nullShare = pick(random, List.of(0.0, 0.0, 0.1, 0.1, 0.1, 0.9));
    return () -> random.nextDouble() < nullShare ? null : values.get();
  }

  long integer(int bits) {
    long least = Long.MIN_VALUE >> (64 - bits);
    return isEdge()
        ? pick(random, List.of(least, ~least, least + 1, 0L, -1L, random.nextLong() >> (64 - bits)))
        : (1 + random.nextInt(10)) * (random.nextBoolean() ? 1L : -1L);
  }

  Object boxedInteger(int bits) {
    long value = integer(bits);
    return switch (bits) {
      case 8 -> Byte.valueOf((byte) value);
      case 16 -> Short.valueOf((short) value);
      default -> Integer.valueOf((int) value);
    };
  }

  BigDecimal decimal(int precision, int scale) {
    BigInteger limit = BigInteger.TEN.pow(isEdge() ? precision : Math.min(precision, scale + 2));
    BigInteger digits =
        isEdge()
            ? pick(
                random,
                List.of(limit.subtract(BigInteger.ONE), limit.shiftRight(1), BigInteger.ZERO))
            : new BigInteger(128, random).mod(limit);
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale);
  }

  double real() {
    return isEdge() ? pick(random, REALS) : (random.nextInt(20_000) - 10_000) / 100.0;
  }

  String text() {
    return pick(random, TEXTS);
  }

  LocalDate date() {
    return LocalDate.ofInstant(time(), ZoneOffset.UTC);
  }

  Instant time() {
    return isEdge()
        ? Instant.parse(pick(random, TIMES))
        : Instant.ofEpochSecond(random.nextInt(), 1000L * random.nextInt(1_000_000));
  }

  private boolean isEdge() {
    return random.nextDouble() < edgeShare;
  }
}
