#include "simd/reduce.h"

#include <algorithm>
#include <bit>

#include "common/bits.h"
#include "simd/instruction_set.h"
#include "simd/select.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/reduce.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

WordSum SumWords(const int64_t* values, const uint64_t* validity, int32_t count) {
  const hn::ScalableTag<int64_t> d;
  const int lanes = hn::Lanes(d);
  auto sums = hn::Zero(d);
  auto magnitudes = hn::Zero(d);
  const auto add = [&](auto words) HWY_ATTR {
    sums = hn::Add(sums, words);
    magnitudes = hn::Or(magnitudes, hn::Xor(words, hn::BroadcastSignBit(words)));
  };
  for (int32_t first = 0; first < count; first += 64) {
    uint64_t valid = bits::LowMask(count - first);
    if (validity != nullptr) valid &= validity[first / 64];
    if (valid == ~uint64_t{0}) {
      for (int row = 0; row < 64; row += lanes) add(hn::LoadU(d, values + first + row));
      continue;
    }
    for (int row = 0; row < 64; row += lanes) {
      const uint64_t part = (valid >> row) & bits::LowMask(lanes);
      add(hn::IfThenElseZero(hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&part)),
                             hn::LoadU(d, values + first + row)));
    }
  }
  WordSum result{.wrapped_sum = hn::GetLane(hn::SumOfLanes(d, sums))};
  result.magnitude = hn::GetLane(hn::MaxOfLanes(d, magnitudes));
  return result;
}

template <typename T>
ValueRange RangeAs(const void* untyped, int32_t count) {
  const auto* values = static_cast<const T*>(untyped);
  const hn::ScalableTag<T> d;
  const int lanes = hn::Lanes(d);
  auto lows = hn::Set(d, values[0]);
  auto highs = lows;
  int32_t row = 0;
  for (; row + 2 * lanes <= count; row += 2 * lanes) {
    const auto first = hn::LoadU(d, values + row);
    const auto second = hn::LoadU(d, values + row + lanes);
    lows = hn::Min(lows, hn::Min(first, second));
    highs = hn::Max(highs, hn::Max(first, second));
  }
  T ends[2 * HWY_MAX_BYTES / sizeof(T)];
  hn::StoreU(lows, d, ends);
  hn::StoreU(highs, d, ends + lanes);
  ValueRange range{values[0], values[0]};
  const auto include = [&](int64_t value) {
    range = {std::min(range.min, value), std::max(range.max, value)};
  };
  std::for_each(ends, ends + 2 * lanes, include);
  std::for_each(values + row, values + count, include);
  return range;
}

ValueRange RangeOf(int value_bytes, const void* values, int32_t count) {
  if (value_bytes == 1) return RangeAs<int8_t>(values, count);
  if (value_bytes == 2) return RangeAs<int16_t>(values, count);
  return value_bytes == 4 ? RangeAs<int32_t>(values, count) : RangeAs<int64_t>(values, count);
}

int32_t FindEqual(const uint32_t* values, int32_t count, uint32_t wanted, uint32_t* out) {
  const hn::CappedTag<uint32_t, 8> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const int lanes = hn::Lanes(d);
  auto first = hn::Zero(d);
  uint32_t* next = out;
  int32_t row = 0;
  for (; row + lanes <= count; row += lanes) {
    uint8_t equal[8];
    hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, values + row), hn::Set(d, wanted)), equal);
    hn::StoreU(
        hn::Add(first, hn::PromoteTo(d, hn::LoadU(bytes, kSetBitPositions[equal[0]].data()))), d,
        next);
    next += std::popcount(equal[0]);
    first = hn::Add(first, hn::Set(d, lanes));
  }
  for (; row < count; ++row) {
    if (values[row] == wanted) *next++ = row;
  }
  return next - out;
}

void AddScaled(const uint32_t* values, uint32_t base, uint32_t scale, int32_t count,
               uint32_t* sums) {
  const hn::ScalableTag<uint32_t> d;
  for (int32_t row = 0; row < count; row += hn::Lanes(d)) {
    const auto offsets = hn::Sub(hn::LoadU(d, values + row), hn::Set(d, base));
    hn::StoreU(hn::Add(hn::LoadU(d, sums + row), hn::Mul(offsets, hn::Set(d, scale))), d,
               sums + row);
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

WordSum SumWords(const int64_t* values, const uint64_t* validity, int32_t count) {
  COLONNADE_SIMD_DISPATCH(SumWords(values, validity, count));
}

ValueRange RangeOf(int value_bytes, const void* values, int32_t count) {
  COLONNADE_SIMD_DISPATCH(RangeOf(value_bytes, values, count));
}

int32_t FindEqual(const uint32_t* values, int32_t count, uint32_t wanted, uint32_t* out) {
  COLONNADE_SIMD_DISPATCH(FindEqual(values, count, wanted, out));
}

void AddScaled(const uint32_t* values, uint32_t base, uint32_t scale, int32_t count,
               uint32_t* sums) {
  COLONNADE_SIMD_DISPATCH(AddScaled(values, base, scale, count, sums));
}

}  // namespace colonnade::simd
#endif
