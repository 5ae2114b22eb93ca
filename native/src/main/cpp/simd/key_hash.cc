#include "simd/key_hash.h"

#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/key_hash.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<uint64_t>;
using Words = hn::Vec<WordTag>;

// From 32-bit products, since only AVX-512 multiplies whole words, and slowly.
HWY_INLINE Words Multiply(Words words, uint64_t factor) {
  const auto product = [](Words left, uint64_t right) HWY_ATTR {
    const hn::ScalableTag<uint32_t> halves;
    return hn::MulEven(hn::BitCast(halves, left), hn::Set(halves, static_cast<uint32_t>(right)));
  };
  const Words cross =
      hn::Add(product(hn::ShiftRight<32>(words), factor), product(words, factor >> 32));
  return hn::Add(product(words, factor), hn::ShiftLeft<32>(cross));
}

HWY_INLINE Words Mix(Words words) {
  words = Multiply(words, kFirstHashMultiplier);
  words = Multiply(hn::Xor(words, hn::ShiftRight<32>(words)), kSecondHashMultiplier);
  return hn::Xor(words, hn::ShiftRight<32>(words));
}

void StartHashes(const uint64_t* words, uint64_t seed, int32_t count, uint64_t* hashes) {
  const WordTag d;
  for (int32_t row = 0; row < count; row += hn::Lanes(d))
    hn::StoreU(Mix(hn::Xor(hn::Set(d, seed), hn::LoadU(d, words + row))), d, hashes + row);
}

void ExtendHashes(const uint64_t* words, int32_t count, uint64_t* hashes) {
  const WordTag d;
  for (int32_t row = 0; row < count; row += hn::Lanes(d)) {
    const Words combined = hn::Xor(hn::LoadU(d, hashes + row), hn::LoadU(d, words + row));
    hn::StoreU(Mix(combined), d, hashes + row);
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

void StartHashes(const uint64_t* words, uint64_t seed, int32_t count, uint64_t* hashes) {
  COLONNADE_SIMD_DISPATCH(StartHashes(words, seed, count, hashes));
}

void ExtendHashes(const uint64_t* words, int32_t count, uint64_t* hashes) {
  COLONNADE_SIMD_DISPATCH(ExtendHashes(words, count, hashes));
}

}  // namespace colonnade::simd
#endif
