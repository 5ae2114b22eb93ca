#include "scan/value_conversion.h"

#include <cstring>

#include "common/error.h"

namespace colonnade {
namespace {

// Applies `convert` to the address of each picked value.
template <typename Convert>
Vector Map(const uint8_t* values, int64_t width, Picks picks, MemoryPool& pool, Convert convert) {
  using T = decltype(convert(values));
  Vector result = Vector::Flat<T>(picks.picked, pool);
  T* __restrict out = result.data<T>();
  if (picks.indices == nullptr) {
    for (int32_t i = 0; i < picks.picked; ++i) out[i] = convert(values + i * width);
  } else {
#pragma GCC unroll 4
    for (int32_t i = 0; i < picks.picked; ++i) out[i] = convert(values + picks.indices[i] * width);
  }
  return result;
}

template <typename From, typename To>
Vector Cast(const uint8_t* values, Picks picks, MemoryPool& pool) {
  if (std::is_same_v<From, To> && picks.indices == nullptr) {
    Vector result = Vector::Flat<To>(picks.count, pool);
    std::memcpy(result.values.data(), values, picks.count * sizeof(To));
    return result;
  }
  return Map(values, sizeof(From), picks, pool,
             [](const uint8_t* value) { return static_cast<To>(LoadUnaligned<From>(value)); });
}

Int128 LoadBigEndian(const uint8_t* value, int32_t width) {
  const UInt128 leading = UInt128{__builtin_bswap64(LoadUnaligned<uint64_t>(value))} << 64 |
                          __builtin_bswap64(LoadUnaligned<uint64_t>(value + 8));
  return static_cast<Int128>(leading) >> (128 - 8 * width);
}

// Nanoseconds of the day, and then the Julian day. It wraps around as Spark's arithmetic does.
int64_t Int96ToMicros(const uint8_t* value) {
  constexpr uint32_t kJulianDayOfEpoch = 2'440'588;
  constexpr uint64_t kMicrosPerDay = 86'400'000'000;
  const auto days = static_cast<int32_t>(LoadUnaligned<uint32_t>(value + 8) - kJulianDayOfEpoch);
  return static_cast<int64_t>(days * kMicrosPerDay + LoadUnaligned<int64_t>(value) / 1000);
}

// Multiplies 128-bit values, and holds them in 64 bits if all of them fit.
Vector ScaleAndNarrow(Vector wide, int64_t multiplier, Type type, MemoryPool& pool) {
  auto* values = wide.data<Int128>();
  bool overflow = false;
  if (multiplier != 1) {
    for (int32_t i = 0; i < wide.size; ++i)
      overflow |= __builtin_mul_overflow(values[i], Int128{multiplier}, &values[i]);
  }
  Vector narrow = Vector::Flat<int64_t>(wide.size, pool);
  auto* out = narrow.data<int64_t>();
  bool fits = true;
  for (int32_t i = 0; i < wide.size; ++i) {
    out[i] = static_cast<int64_t>(values[i]);
    fits &= out[i] == values[i];
  }
  COLONNADE_CHECK_DATA(!overflow && (fits || type.is_wide_decimal()),
                       "a value is too large for its type");
  if (fits) return narrow;
  return wide;
}

Vector ConvertInt32(const uint8_t* values, Picks picks, const StoredType& stored, Type type,
                    MemoryPool& pool) {
  if (stored.is_unsigned) return Cast<uint32_t, int64_t>(values, picks, pool);
  if (stored.multiplier != 1) {
    return ScaleAndNarrow(Cast<int32_t, Int128>(values, picks, pool), stored.multiplier, type,
                          pool);
  }
  switch (type.physical()) {
    case Physical::kInt8:
      return Cast<int32_t, int8_t>(values, picks, pool);
    case Physical::kInt16:
      return Cast<int32_t, int16_t>(values, picks, pool);
    case Physical::kInt32:
      return Cast<int32_t, int32_t>(values, picks, pool);
    case Physical::kDouble:
      return Cast<int32_t, double>(values, picks, pool);
    default:
      return Cast<int32_t, int64_t>(values, picks, pool);
  }
}

Vector ConvertInt64(const uint8_t* values, Picks picks, const StoredType& stored, Type type,
                    MemoryPool& pool) {
  if (!stored.is_unsigned && stored.multiplier == 1)
    return Cast<int64_t, int64_t>(values, picks, pool);
  return ScaleAndNarrow(stored.is_unsigned ? Cast<uint64_t, Int128>(values, picks, pool)
                                           : Cast<int64_t, Int128>(values, picks, pool),
                        stored.multiplier, type, pool);
}

Vector ConvertFixedLength(const uint8_t* values, Picks picks, const StoredType& stored, Type type,
                          MemoryPool& pool) {
  const int32_t width = stored.fixed_length;
  if (type.kind == TypeKind::kString) {
    return Map(values, width, picks, pool,
               [width](const uint8_t* value) { return StringView::FromPadded(value, width); });
  }
  COLONNADE_CHECK(width >= 1 && width <= 16, "a decimal has 1 to 16 bytes");
  if (width <= 8 && stored.multiplier == 1) {
    return Map(values, width, picks, pool, [shift = 64 - 8 * width](const uint8_t* value) {
      return static_cast<int64_t>(__builtin_bswap64(LoadUnaligned<uint64_t>(value))) >> shift;
    });
  }
  return ScaleAndNarrow(Map(values, width, picks, pool,
                            [width](const uint8_t* value) { return LoadBigEndian(value, width); }),
                        stored.multiplier, type, pool);
}

}  // namespace

Vector ConvertValues(const uint8_t* values, Picks picks, const StoredType& stored, Type type,
                     MemoryPool& pool) {
  switch (stored.type) {
    case ParquetType::kBoolean:
      return Cast<int8_t, int8_t>(values, picks, pool);
    case ParquetType::kInt32:
      return ConvertInt32(values, picks, stored, type, pool);
    case ParquetType::kInt64:
      return ConvertInt64(values, picks, stored, type, pool);
    case ParquetType::kInt96:
      return Map(values, 12, picks, pool,
                 [](const uint8_t* value) { return Int96ToMicros(value); });
    case ParquetType::kFloat:
      return type.kind == TypeKind::kDouble ? Cast<float, double>(values, picks, pool)
                                            : Cast<float, float>(values, picks, pool);
    case ParquetType::kDouble:
      return Cast<double, double>(values, picks, pool);
    case ParquetType::kFixedLengthByteArray:
      return ConvertFixedLength(values, picks, stored, type, pool);
    default:
      ThrowInternalError("values have a fixed width", __func__);
  }
}

}  // namespace colonnade
