#include "vector/spark_hash.h"

#include <algorithm>
#include <array>

#include "simd/murmur3.h"

namespace colonnade {
namespace {

// Of BigInteger.toByteArray(): big-endian, with no spare sign bytes.
int32_t HashWideDecimal(Int128 unscaled, int32_t seed) {
  std::array<uint8_t, 16> bytes;
  StoreUnaligned(bytes.data(), __builtin_bswap64(static_cast<uint64_t>(unscaled >> 64)));
  StoreUnaligned(bytes.data() + 8, __builtin_bswap64(static_cast<uint64_t>(unscaled)));
  const auto high = static_cast<int64_t>(unscaled >> 64);
  const auto low = static_cast<int64_t>(unscaled);
  const int spare_bits = high == low >> 63 ? 64 + __builtin_clrsbll(low) : __builtin_clrsbll(high);
  return simd::Murmur3OfBytes(bytes.data() + spare_bits / 8, 16 - spare_bits / 8, seed);
}

template <typename T, typename Hash>
void MixEach(const Vector& column, int32_t* hashes, Hash hash) {
  const ValueReader<T> values = column.reader<T>();
  for (int32_t row = 0; row < column.size; ++row) {
    if (!column.IsNull(row)) hashes[row] = hash(values[row], hashes[row]);
  }
}

}  // namespace

void MixSparkHash(Type type, const Vector& column, int32_t* hashes) {
  VisitPhysical(column.physical, [&]<typename T>(T) {
    if constexpr (std::is_same_v<T, StringView>) {
      MixEach<T>(column, hashes, [](const StringView& string, int32_t seed) {
        return simd::Murmur3OfBytes(string.data(), string.size(), seed);
      });
    } else if constexpr (std::is_same_v<T, Int128>) {
      MixEach<T>(column, hashes, HashWideDecimal);
    } else if (type.is_wide_decimal()) {
      MixEach<int64_t>(column, hashes, HashWideDecimal);
    } else {
      simd::MixMurmur3(column.operand<T>(), column.validity_words(), column.size, hashes);
    }
  });
}

void SparkHash(const Schema& schema, const Batch& batch, std::span<const int> keys,
               int32_t* hashes) {
  std::fill_n(hashes, RoundUp(batch.row_count, 64), kSparkHashSeed);
  for (const int key : keys) MixSparkHash(schema[key], batch.columns[key], hashes);
}

}  // namespace colonnade
