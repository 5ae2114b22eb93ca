#include "vector/spark_hash.h"

#include <cmath>

#include "simd/murmur3.h"
#include "testing/batches.h"
#include "testing/fake_task.h"
#include "testing/simd_test.h"

namespace colonnade {
namespace {

using SparkHashTest = testing::SimdTest;

template <typename T>
int32_t HashOfBytes(T value, int32_t seed) {
  return simd::Murmur3OfBytes(reinterpret_cast<const uint8_t*>(&value), sizeof(value), seed);
}

template <typename T>
int32_t PlainHash(Type type, const T& value, int32_t seed) {
  if constexpr (std::is_same_v<T, StringView>) {
    return simd::Murmur3OfBytes(value.data(), value.size(), seed);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return HashOfBytes(std::numeric_limits<T>::quiet_NaN(), seed);
    return HashOfBytes<T>(value == 0 ? 0 : value, seed);
  } else if (type.is_wide_decimal()) {
    std::vector<uint8_t> bytes;
    for (Int128 rest = value;; rest >>= 8) {
      bytes.insert(bytes.begin(), static_cast<uint8_t>(rest));
      if (rest == static_cast<int8_t>(rest)) break;
    }
    return simd::Murmur3OfBytes(bytes.data(), bytes.size(), seed);
  } else {
    return sizeof(T) == 8 ? HashOfBytes<int64_t>(value, seed) : HashOfBytes<int32_t>(value, seed);
  }
}

TEST_P(SparkHashTest, GivesTheExampleOfSparksManual) {
  // hash('Spark', array(123), 2)
  const std::string_view text = "Spark";
  const int32_t hash =
      simd::Murmur3OfBytes(reinterpret_cast<const uint8_t*>(text.data()), 5, kSparkHashSeed);
  EXPECT_EQ(HashOfBytes(2, HashOfBytes(123, hash)), -1321691492);
}

TEST_P(SparkHashTest, EveryTypeMatchesItsPlainTwin) {
  testing::FakeTask task;
  std::mt19937_64 random(5);
  for (int round = 0; round < 8; ++round) {
    for (const Type& type : testing::EveryType()) {
      const Vector column = testing::RandomVector(type, 1 + random() % 300, random, task.pool());
      std::vector<int32_t> hashes(RoundUp(column.size, 64));
      for (int32_t& hash : hashes) hash = static_cast<int32_t>(random());
      const std::vector<int32_t> seeds = hashes;
      MixSparkHash(type, column, hashes.data());
      VisitPhysical(column.physical, [&]<typename T>(T) {
        for (int32_t row = 0; row < column.size; ++row) {
          const int32_t hash = PlainHash(type, column.reader<T>()[row], seeds[row]);
          ASSERT_EQ(hashes[row], column.IsNull(row) ? seeds[row] : hash);
        }
      });
    }
  }
}

TEST_P(SparkHashTest, ModuloIsNeverNegative) {
  std::mt19937_64 random(6);
  for (const int32_t divisor : {1, 2, 7, 200, 10000, 1 << 24, INT32_MAX}) {
    std::vector<int32_t> hashes = {INT32_MIN, INT32_MAX, 0, -1, divisor, -divisor, divisor - 1};
    while (hashes.size() < 512) hashes.push_back(static_cast<int32_t>(random()));
    std::vector<int32_t> results = hashes;
    simd::PositiveModulo(results.data(), results.size(), divisor);
    for (size_t i = 0; i < hashes.size(); ++i)
      ASSERT_EQ(results[i], (int64_t{hashes[i]} % divisor + divisor) % divisor);
  }
}

COLONNADE_FOR_EACH_INSTRUCTION_SET(SparkHashTest);

}  // namespace
}  // namespace colonnade
