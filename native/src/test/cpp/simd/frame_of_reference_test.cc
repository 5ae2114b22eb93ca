#include "simd/frame_of_reference.h"

#include <algorithm>
#include <random>
#include <vector>

#include "common/bits.h"
#include "testing/simd_test.h"

namespace colonnade::simd {
namespace {

class FrameOfReferenceTest : public testing::SimdTest {
 protected:
  template <typename T>
  void CheckAgainstPlainLoops(int32_t count) {
    using Unsigned = std::make_unsigned_t<T>;
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(random_());
    const auto [min, max] = FrameOfReference<T>::FindExtremes(values.data(), count);
    ASSERT_EQ(min, std::ranges::min(values));
    ASSERT_EQ(max, std::ranges::max(values));

    std::vector<uint32_t> low(count);
    std::vector<uint32_t> high(count);
    std::vector<T> restored(count);
    FrameOfReference<T>::ToOffsets(values.data(), count, min, false, low.data());
    if (sizeof(T) == 8)
      FrameOfReference<T>::ToOffsets(values.data(), count, min, true, high.data());
    FrameOfReference<T>::FromOffsets(low.data(), count, min, restored.data());
    for (int32_t i = 0; i < count; ++i) {
      const uint64_t offset = static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(min);
      ASSERT_EQ(uint64_t{high[i]} << 32 | low[i], offset);
      ASSERT_EQ(restored[i], static_cast<T>(static_cast<Unsigned>(min) + low[i]));
    }
  }

  std::mt19937_64 random_{3};
};

// The layout of docs/block-format.md, a bit at a time.
std::vector<uint8_t> PackPlainly(const std::vector<uint32_t>& offsets, int width) {
  std::vector<uint8_t> packed(PackedBytes(offsets.size(), width));
  for (size_t i = 0; i < offsets.size(); ++i) {
    for (int bit = 0; bit < width; ++bit) {
      size_t position = i * width + bit;
      if (i < offsets.size() / 256 * 256) {
        const size_t in_stream = i % 256 / 8 * width + bit;
        position = i / 256 * 256 * width + in_stream / 32 * 256 + i % 8 * 32 + in_stream % 32;
      }
      packed[position / 8] |= (offsets[i] >> bit & 1) << position % 8;
    }
  }
  return packed;
}

TEST_P(FrameOfReferenceTest, OffsetsMatchPlainLoops) {
  for (const int32_t count : {1, 7, 8, 33, 64, 129, 1000}) {
    CheckAgainstPlainLoops<int8_t>(count);
    CheckAgainstPlainLoops<int16_t>(count);
    CheckAgainstPlainLoops<int32_t>(count);
    CheckAgainstPlainLoops<int64_t>(count);
  }
}

TEST_P(FrameOfReferenceTest, EveryWidthPacksToTheSpecifiedLayout) {
  for (int width = 1; width <= 32; ++width) {
    for (const int32_t count : {1, 255, 256, 600}) {
      std::vector<uint32_t> offsets(count);
      for (uint32_t& offset : offsets) offset = random_() & bits::LowMask(width);
      std::vector<uint8_t> packed(PackedBytes(count, width));
      PackOffsets(offsets.data(), count, width, packed.data());
      ASSERT_EQ(packed, PackPlainly(offsets, width)) << width;
      std::vector<uint32_t> unpacked(count);
      UnpackOffsets(packed.data(), count, width, unpacked.data());
      ASSERT_EQ(unpacked, offsets) << width;
    }
  }
}

COLONNADE_FOR_EACH_INSTRUCTION_SET(FrameOfReferenceTest);

}  // namespace
}  // namespace colonnade::simd
