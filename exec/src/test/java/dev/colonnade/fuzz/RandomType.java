package dev.colonnade.fuzz;

import static dev.colonnade.fuzz.RandomValues.pick;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;

/** A type of random nesting, and a source of its values. */
record RandomType(String ddl, Supplier<Object> values) {
  private static final int MAX_DEPTH = 3;
  private static final int MAX_PARTS = 3;

  static RandomType any(RandomValues values) {
    return make(values, MAX_DEPTH, false);
  }

  /** Its values can be ordered, and those that tie are identical. So it has no maps or floats. */
  static RandomType key(RandomValues values) {
    return make(values, MAX_DEPTH, true);
  }

  private static RandomType make(RandomValues values, int depth, boolean isKey) {
    if (depth == 0 || values.random().nextInt(4) == 0) {
      return leaf(values, isKey);
    }
    Supplier<RandomType> part =
        () -> {
          RandomType type = make(values, depth - 1, isKey);
          return new RandomType(type.ddl, values.withNulls(type.values));
        };
    return switch (values.random().nextInt(isKey ? 2 : 3)) {
      case 0 -> array(part.get(), values.random());
      case 1 ->
          struct(Stream.generate(part).limit(1L + values.random().nextInt(MAX_PARTS)).toList());
      default -> map(leaf(values, true), part.get(), values.random());
    };
  }

  private static RandomType leaf(RandomValues values, boolean isKey) {
    Random random = values.random();
    int precision = 1 + random.nextInt(38);
    int scale = random.nextInt(precision + 1);
    List<RandomType> leaves =
        new ArrayList<>(
            List.of(
                new RandomType("BOOLEAN", random::nextBoolean),
                new RandomType("TINYINT", () -> values.boxedInteger(8)),
                new RandomType("SMALLINT", () -> values.boxedInteger(16)),
                new RandomType("INT", () -> values.boxedInteger(32)),
                new RandomType("BIGINT", () -> values.integer(64)),
                new RandomType(
                    "DECIMAL(%d, %d)".formatted(precision, scale),
                    () -> values.decimal(precision, scale)),
                new RandomType("STRING", values::text),
                new RandomType("DATE", values::date),
                new RandomType("TIMESTAMP", values::time),
                new RandomType(
                    "TIMESTAMP_NTZ", () -> LocalDateTime.ofInstant(values.time(), ZoneOffset.UTC)),
                new RandomType(
                    "INTERVAL DAY TO SECOND",
                    () -> Duration.of(values.integer(48), ChronoUnit.MICROS)),
                new RandomType(
                    "INTERVAL YEAR TO MONTH", () -> Period.ofMonths((int) values.integer(32)))));
    if (!isKey) {
      leaves.add(new RandomType("BINARY", () -> values.text().getBytes(UTF_8)));
      leaves.add(new RandomType("FLOAT", () -> (float) values.real()));
      leaves.add(new RandomType("DOUBLE", values::real));
    }
    return pick(random, leaves);
  }

  private static RandomType array(RandomType element, Random random) {
    return new RandomType(
        "ARRAY<%s>".formatted(element.ddl),
        () -> Stream.generate(element.values).limit(random.nextInt(MAX_PARTS + 1)).toList());
  }

  private static RandomType struct(List<RandomType> fields) {
    return new RandomType(
        IntStream.range(0, fields.size())
            .mapToObj(i -> "f%d: %s".formatted(i, fields.get(i).ddl))
            .collect(joining(", ", "STRUCT<", ">")),
        () -> RowFactory.create(fields.stream().map(field -> field.values.get()).toArray()));
  }

  private static RandomType map(RandomType key, RandomType value, Random random) {
    return new RandomType(
        "MAP<%s, %s>".formatted(key.ddl, value.ddl),
        () -> {
          Map<Object, Object> entries = new LinkedHashMap<>();
          for (int left = random.nextInt(MAX_PARTS + 1); left > 0; left--) {
            entries.put(key.values.get(), value.values.get());
          }
          return entries;
        });
  }
}
