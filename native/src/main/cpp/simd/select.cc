#include "simd/select.h"

#include <bit>

#include "common/bits.h"
#include "common/bytes.h"
#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/select.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

int32_t BitsToIndices(const uint64_t* words, int32_t word_count, uint32_t* out) {
  // Below this many set bits in a word, visiting them one by one is cheaper.
  constexpr int kMinDenseBits = 6;
  const hn::CappedTag<uint32_t, 8> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const int lanes = hn::Lanes(d);
  uint32_t* next = out;
  for (int32_t index = 0; index < word_count; ++index) {
    uint64_t word = words[index];
    if (std::popcount(word) < kMinDenseBits) {
      for (; word != 0; word &= word - 1) *next++ = index * 64 + std::countr_zero(word);
      continue;
    }
    for (int bit = 0; bit < 64; bit += lanes) {
      const uint64_t part = (word >> bit) & bits::LowMask(lanes);
      const auto positions = hn::PromoteTo(d, hn::LoadU(bytes, kSetBitPositions[part].data()));
      hn::StoreU(hn::Add(positions, hn::Set(d, index * 64 + bit)), d, next);
      next += std::popcount(part);
    }
  }
  return next - out;
}

void BytesToBits(const int8_t* bytes, int32_t count, uint64_t* out) {
  const hn::ScalableTag<int8_t> d;
  auto* out_bytes = reinterpret_cast<uint8_t*>(out);
  for (int32_t row = 0; row < RoundUp(count, 64); row += hn::Lanes(d)) {
    hn::StoreMaskBits(d, hn::Ne(hn::LoadU(d, bytes + row), hn::Zero(d)), out_bytes + row / 8);
  }
}

void BitsToBytes(const uint64_t* words, int32_t count, int8_t* out) {
  const hn::ScalableTag<int8_t> d;
  for (int32_t row = 0; row < RoundUp(count, 64); row += hn::Lanes(d)) {
    const uint64_t part = words[row / 64] >> (row % 64);
    const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&part));
    hn::StoreU(hn::IfThenElseZero(mask, hn::Set(d, 1)), d, out + row);
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {
namespace {

// Plain loads: gather instructions are microcoded on AMD, and on Intel since the Downfall fix.
template <typename T>
void GatherAs(const void* values, const uint32_t* indices, int32_t count, void* out) {
  const T* __restrict from = static_cast<const T*>(values);
  T* __restrict to = static_cast<T*>(out);
#pragma GCC unroll 4
  for (int32_t i = 0; i < count; ++i) to[i] = from[indices[i]];
}

struct SixteenBytes {
  uint64_t words[2];
};

}  // namespace

int32_t BitsToIndices(const uint64_t* words, int32_t word_count, uint32_t* out) {
  COLONNADE_SIMD_DISPATCH(BitsToIndices(words, word_count, out));
}

void Gather(int value_bytes, const void* values, const uint32_t* indices, int32_t count,
            void* out) {
  switch (value_bytes) {
    case 1:
      return GatherAs<uint8_t>(values, indices, count, out);
    case 2:
      return GatherAs<uint16_t>(values, indices, count, out);
    case 4:
      return GatherAs<uint32_t>(values, indices, count, out);
    case 8:
      return GatherAs<uint64_t>(values, indices, count, out);
    default:
      return GatherAs<SixteenBytes>(values, indices, count, out);
  }
}

void BytesToBits(const int8_t* bytes, int32_t count, uint64_t* out) {
  COLONNADE_SIMD_DISPATCH(BytesToBits(bytes, count, out));
}

void BitsToBytes(const uint64_t* words, int32_t count, int8_t* out) {
  COLONNADE_SIMD_DISPATCH(BitsToBytes(words, count, out));
}

}  // namespace colonnade::simd
#endif
