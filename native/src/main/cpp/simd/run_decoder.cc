#include "simd/run_decoder.h"

#include <array>

#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/run_decoder.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef COLONNADE_SIMD_RUN_DECODER_TABLES
#define COLONNADE_SIMD_RUN_DECODER_TABLES
namespace colonnade::simd {
namespace {

// Up to here, a value and the bits before it in its first byte fit a 32-bit lane.
constexpr int kMaxShuffledWidth = 25;

// How to unpack a group of eight values, which fills `width` bytes. Each half of the group is
// loaded from its own first byte, because a byte shuffle reaches across 16 bytes only.
struct GroupLayout {
  std::array<uint8_t, 32> bytes;
  std::array<uint32_t, 8> shifts;
};

constexpr auto kGroupLayouts = [] {
  std::array<GroupLayout, kMaxShuffledWidth + 1> layouts{};
  for (int width = 0; width <= kMaxShuffledWidth; ++width) {
    for (int lane = 0; lane < 8; ++lane) {
      const int bit = lane * width - (lane < 4 ? 0 : width / 2 * 8);
      layouts[width].shifts[lane] = bit % 8;
      for (int byte = 0; byte < 4; ++byte) layouts[width].bytes[lane * 4 + byte] = bit / 8 + byte;
    }
  }
  return layouts;
}();

}  // namespace
}  // namespace colonnade::simd
#endif

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

class GroupUnpacker {
 public:
  explicit GroupUnpacker(int width)
      : width_(width), layout_(kGroupLayouts[std::min(width, kMaxShuffledWidth)]) {}

  // Rounds `count` up to whole groups.
  HWY_INLINE void Unpack(const uint8_t* in, int32_t count, uint32_t* HWY_RESTRICT out) const {
    const hn::CappedTag<uint32_t, 8> d;
    const hn::Repartition<uint8_t, decltype(d)> bytes;
    const auto mask = hn::Set(d, (1u << width_) - 1);
    for (size_t lane = 0; lane < 8; lane += hn::Lanes(d)) {
      const auto shuffle = hn::LoadU(bytes, layout_.bytes.data() + lane * 4);
      const auto shifts = hn::LoadU(d, layout_.shifts.data() + lane);
      const uint8_t* group = in;
      for (int32_t first = 0; first < count; first += 8, group += width_) {
#if HWY_TARGET == HWY_SSE4
        const auto packed = hn::LoadU(bytes, group + (lane == 0 ? 0 : width_ / 2));
#else
        const hn::Half<decltype(bytes)> half;
        const auto packed =
            hn::Combine(bytes, hn::LoadU(half, group + width_ / 2), hn::LoadU(half, group));
#endif
        const auto words = hn::BitCast(d, hn::TableLookupBytes(packed, shuffle));
        hn::StoreU(hn::And(hn::Shr(words, shifts), mask), d, out + first + lane);
      }
    }
  }

 private:
  int width_;
  const GroupLayout& layout_;
};

void DecodeRuns(RunCursor& shared_cursor, int32_t count, uint32_t* out) {
  // A copy can stay in registers, since the output can't overlap it.
  RunCursor cursor = shared_cursor;
  const hn::ScalableTag<uint32_t> d;
  const int width = cursor.bit_width;
  const GroupUnpacker unpacker(width);
  while (count > 0) {
    const int32_t part = cursor.Available(count);
    if (cursor.packed == nullptr) {
      const auto value = hn::Set(d, cursor.repeated_value);
      for (int32_t i = 0; i < part; i += hn::Lanes(d)) hn::StoreU(value, d, out + i);
    } else {
      const int32_t single =
          width > kMaxShuffledWidth ? part : std::min<int32_t>(-cursor.packed_index & 7, part);
      for (int32_t i = 0; i < single; ++i) {
        const int64_t bit = (cursor.packed_index + i) * width;
        out[i] = (LoadUnaligned<uint64_t>(cursor.packed + bit / 8) >> (bit % 8)) &
                 ((uint64_t{1} << width) - 1);
      }
      if (single < part) {
        unpacker.Unpack(cursor.packed + (cursor.packed_index + single) / 8 * width, part - single,
                        out + single);
      }
    }
    cursor.Advance(part);
    out += part;
    count -= part;
  }
  shared_cursor = cursor;
}

uint32_t MaxCode(const uint32_t* codes, int32_t count) {
  const hn::ScalableTag<uint32_t> d;
  const int32_t lanes = hn::Lanes(d);
  auto maxima = hn::Zero(d);
  int32_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes)
    maxima = hn::Max(maxima, hn::Max(hn::LoadU(d, codes + i), hn::LoadU(d, codes + i + lanes)));
  uint32_t max = hn::GetLane(hn::MaxOfLanes(d, maxima));
  for (; i < count; ++i) max = std::max(max, codes[i]);
  return max;
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

void DecodeRuns(RunCursor& cursor, int32_t count, uint32_t* out) {
  COLONNADE_SIMD_DISPATCH(DecodeRuns(cursor, count, out));
}

uint32_t MaxCode(const uint32_t* codes, int32_t count) {
  COLONNADE_SIMD_DISPATCH(MaxCode(codes, count));
}

}  // namespace colonnade::simd
#endif
