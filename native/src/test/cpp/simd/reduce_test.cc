#include "simd/reduce.h"

#include <algorithm>
#include <random>
#include <vector>

#include "common/bits.h"
#include "testing/simd_test.h"

namespace colonnade::simd {
namespace {

constexpr int32_t kRoom = 320;

class ReduceTest : public testing::SimdTest {
 protected:
  template <typename T>
  std::vector<T> RandomValues(int shift) {
    std::vector<T> values(kRoom);
    for (T& value : values) value = static_cast<int64_t>(random_()) >> shift;
    return values;
  }

  template <typename T>
  void ExpectRange(int32_t count) {
    const std::vector<T> values = RandomValues<T>(0);
    const auto [min, max] = std::minmax_element(values.begin(), values.begin() + count);
    const ValueRange range = RangeOf(sizeof(T), values.data(), count);
    EXPECT_EQ(range.min, *min);
    EXPECT_EQ(range.max, *max);
  }

  std::mt19937_64 random_{1};
};

TEST_P(ReduceTest, SumsTheValidWords) {
  for (int32_t count = 1; count < 300; count += 7) {
    const std::vector<int64_t> values = RandomValues<int64_t>(count % 64);
    const std::vector<uint64_t> validity = RandomValues<uint64_t>(0);
    const bool has_nulls = count % 2 == 0;
    const WordSum sum = SumWords(values.data(), has_nulls ? validity.data() : nullptr, count);
    uint64_t expected = 0;
    for (int32_t row = 0; row < count; ++row) {
      if (has_nulls && !bits::Test(validity.data(), row)) continue;
      expected += values[row];
      EXPECT_GE(sum.magnitude, values[row] < 0 ? ~values[row] : values[row]);
    }
    EXPECT_EQ(sum.wrapped_sum, static_cast<int64_t>(expected));
    EXPECT_LT(sum.magnitude, uint64_t{1} << (63 - count % 64));
  }
}

TEST_P(ReduceTest, FindsRanges) {
  for (int32_t count = 1; count < 300; count += 7) {
    ExpectRange<int8_t>(count);
    ExpectRange<int16_t>(count);
    ExpectRange<int32_t>(count);
    ExpectRange<int64_t>(count);
  }
}

TEST_P(ReduceTest, FindsEqualValues) {
  for (int32_t count = 1; count < 300; count += 7) {
    const std::vector<uint32_t> values = RandomValues<uint32_t>(62);
    std::vector<uint32_t> expected;
    for (int32_t row = 0; row < count; ++row) {
      if (values[row] == 1) expected.push_back(row);
    }
    std::vector<uint32_t> found(expected.size() + 16);
    found.resize(FindEqual(values.data(), count, 1, found.data()));
    EXPECT_EQ(found, expected);
  }
}

TEST_P(ReduceTest, AddsScaledOffsets) {
  const std::vector<uint32_t> values = RandomValues<uint32_t>(0);
  const std::vector<uint32_t> before = RandomValues<uint32_t>(0);
  std::vector<uint32_t> sums = before;
  AddScaled(values.data(), 11, 7, 299, sums.data());
  for (int32_t row = 0; row < 299; ++row)
    EXPECT_EQ(sums[row], before[row] + (values[row] - 11) * 7);
}

COLONNADE_FOR_EACH_INSTRUCTION_SET(ReduceTest);

}  // namespace
}  // namespace colonnade::simd
