#include "simd/run_decoder.h"

#include "common/bits.h"
#include "scan/page_writer.h"
#include "testing/simd_test.h"

namespace colonnade::testing {
namespace {

class RunDecoderTest : public SimdTest {};

TEST_P(RunDecoderTest, DecodesAndSkipsAtEveryWidth) {
  std::mt19937_64 random(1);
  for (int width = 0; width <= 32; ++width) {
    std::vector<uint32_t> values;
    while (values.size() < 2000)
      values.insert(values.end(), random() % 50 == 0 ? 30 : 1, random() & bits::LowMask(width));
    std::string runs = EncodeRuns(values, width, random);
    const size_t size = runs.size();
    runs.append(kBufferPadding, '\xFF');
    simd::RunCursor cursor({reinterpret_cast<const uint8_t*>(runs.data()), size}, width);
    for (size_t first = 0, count = 0; first < values.size(); first += count) {
      count = std::min(1 + random() % 150, values.size() - first);
      if (random() % 4 == 0) {
        cursor.Skip(count);
        continue;
      }
      std::vector<uint32_t> out(count + 16);
      simd::DecodeRuns(cursor, count, out.data());
      const std::vector<uint32_t> expected(&values[first], &values[first] + count);
      ASSERT_EQ(simd::MaxCode(out.data(), count), std::ranges::max(expected));
      out.resize(count);
      ASSERT_EQ(out, expected) << width << " bits, from " << first;
    }
  }
}

TEST_P(RunDecoderTest, RefusesToPassTheLastRun) {
  const std::array<uint8_t, 2 + kBufferPadding> three_sevens = {3 << 1, 7};
  simd::RunCursor cursor({three_sevens.data(), 2}, 8);
  std::array<uint32_t, 32> out;
  EXPECT_THROW(simd::DecodeRuns(cursor, 4, out.data()), CorruptDataError);
}

COLONNADE_FOR_EACH_INSTRUCTION_SET(RunDecoderTest);

}  // namespace
}  // namespace colonnade::testing
