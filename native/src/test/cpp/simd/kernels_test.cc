// Each kernel against a plain loop.
#include <algorithm>
#include <cmath>

#include "simd/arithmetic.h"
#include "simd/compare.h"
#include "simd/find.h"
#include "testing/batches.h"
#include "testing/fake_task.h"
#include "testing/simd_test.h"

namespace colonnade::testing {
namespace {

using simd::Operation;

class KernelTest : public SimdTest {
 protected:
  // Calls `check(left, right, count)` with operands of each numeric type, flat and constant.
  template <typename Check>
  void ForRandomOperands(Check check) {
    for (const Type type : EveryType()) {
      for (int round = 0; round < 6; ++round) {
        const int32_t count = 1 + random_() % 700;
        const Vector left = RandomVector(type, count, random_, task_.pool());
        Vector right = RandomVector(type, count, random_, task_.pool());
        if (type.is_wide_decimal() || type.kind == TypeKind::kString) continue;
        if (round % 3 == 0) right = Vector::Constant(right, count, task_.pool());
        VisitPhysical(left.physical, [&]<typename T>(T) {
          if constexpr (sizeof(T) <= 8) check(left.operand<T>(), right.operand<T>(), count);
        });
      }
    }
  }

  FakeTask task_;
  std::mt19937_64 random_{11};
  std::array<uint64_t, kMaxBatchRows / 64> words_{};
};
COLONNADE_FOR_EACH_INSTRUCTION_SET(KernelTest);

TEST_P(KernelTest, ComparesInSparksOrder) {
  ForRandomOperands([&]<typename T>(simd::Operand<T> left, simd::Operand<T> right, int32_t count) {
    simd::Compare(simd::Comparison::kEqual, left, right, count, words_.data());
    for (int32_t row = 0; row < count; ++row) {
      ASSERT_EQ(bits::Test(words_.data(), row),
                left[row] == right[row] || (std::isnan(left[row]) && std::isnan(right[row])));
    }
    simd::Compare(simd::Comparison::kLess, left, right, count, words_.data());
    for (int32_t row = 0; row < count; ++row) {
      ASSERT_EQ(bits::Test(words_.data(), row),
                left[row] < right[row] || (!std::isnan(left[row]) && std::isnan(right[row])));
    }
  });
}

TEST_P(KernelTest, ArithmeticWrapsAndMarksExactlyTheOverflows) {
  ForRandomOperands([&]<typename T>(simd::Operand<T> left, simd::Operand<T> right, int32_t count) {
    std::vector<T> out(RoundUp(count, 64));
    for (const Operation operation :
         {Operation::kAdd, Operation::kSubtract, Operation::kMultiply}) {
      simd::Arithmetic(operation, left, right, count, out.data(), words_.data());
      for (int32_t row = 0; row < count; ++row) {
        using Wide = std::conditional_t<std::is_integral_v<T>, Int128, T>;
        const Wide a = left[row];
        const Wide b = right[row];
        const Wide exact = operation == Operation::kAdd        ? a + b
                           : operation == Operation::kSubtract ? a - b
                                                               : a * b;
        ASSERT_TRUE(out[row] == static_cast<T>(exact) ||
                    (std::isnan(out[row]) && std::isnan(static_cast<T>(exact))));
        ASSERT_EQ(bits::Test(words_.data(), row), std::is_integral_v<T> && exact != out[row]);
      }
    }
  });
}

TEST_P(KernelTest, BlendCopiesOnlyTheMarkedRows) {
  ForRandomOperands([&]<typename T>(simd::Operand<T> left, simd::Operand<T> right, int32_t count) {
    if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
      std::ranges::generate(words_, std::ref(random_));
      std::vector<T> out(left.values, left.values + RoundUp(count, 64));
      simd::Blend(words_.data(), right, count, out.data());
      for (int32_t row = 0; row < count; ++row)
        ASSERT_EQ(out[row], bits::Test(words_.data(), row) ? right[row] : left[row]);
    }
  });
}

TEST_P(KernelTest, BytesAndBitsConvertBothWays) {
  std::ranges::generate(words_, std::ref(random_));
  std::array<int8_t, kMaxBatchRows> bytes{};
  simd::BitsToBytes(words_.data(), kMaxBatchRows, bytes.data());
  for (int32_t row = 0; row < kMaxBatchRows; ++row)
    ASSERT_EQ(bytes[row], bits::Test(words_.data(), row));
  std::array<uint64_t, kMaxBatchRows / 64> returned{};
  simd::BytesToBits(bytes.data(), kMaxBatchRows, returned.data());
  EXPECT_EQ(returned, words_);
}

TEST_P(KernelTest, FindsTheFirstOccurrence) {
  const Vector strings = Flatten(
      RandomVector({TypeKind::kString}, 300, random_, task_.pool(), {.max_string_bytes = 150}),
      task_.pool());
  for (const StringView& text : std::span(strings.data<StringView>(), strings.size)) {
    for (size_t length = 0; length < 8; ++length) {
      const std::string_view needle =
          strings.data<StringView>()[random_() % strings.size].text().substr(0, length);
      ASSERT_EQ(simd::Find(text.text(), needle), text.text().find(needle));
    }
  }
}

}  // namespace
}  // namespace colonnade::testing
