#include "simd/murmur3.h"

#include <bit>
#include <limits>
#include <type_traits>

#include "common/bytes.h"
#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/murmur3.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<uint32_t>;
using Words = hn::Vec<WordTag>;

Words Times(Words words, uint32_t factor) { return hn::Mul(words, hn::Set(WordTag(), factor)); }

Words MixWords(Words hash, Words word) {
  word = Times(hn::RotateRight<17>(Times(word, 0xCC9E2D51)), 0x1B873593);
  hash = hn::RotateRight<19>(hn::Xor(hash, word));
  return hn::Add(hn::Add(hn::ShiftLeft<2>(hash), hash), hn::Set(WordTag(), 0xE6546B64));
}

Words Finish(Words hash, uint32_t bytes) {
  hash = hn::Xor(hash, hn::Set(WordTag(), bytes));
  hash = Times(hn::Xor(hash, hn::ShiftRight<16>(hash)), 0x85EBCA6B);
  hash = Times(hn::Xor(hash, hn::ShiftRight<13>(hash)), 0xC2B2AE35);
  return hn::Xor(hash, hn::ShiftRight<16>(hash));
}

// One register of values, as the words that Spark hashes.
template <typename T>
Words LoadWords(const T* values) {
  const hn::ScalableTag<T> d;
  if constexpr (std::is_floating_point_v<T>) {
    const auto value = hn::Add(hn::LoadU(d, values), hn::Zero(d));  // -0.0 + 0.0 is 0.0.
    const auto nan = hn::Set(d, std::numeric_limits<T>::quiet_NaN());
    return hn::BitCast(WordTag(), hn::IfThenElse(hn::IsNaN(value), nan, value));
  } else if constexpr (sizeof(T) >= 4) {
    return hn::BitCast(WordTag(), hn::LoadU(d, values));
  } else {
    const auto narrow = hn::LoadU(hn::Rebind<T, WordTag>(), values);
    return hn::BitCast(WordTag(), hn::PromoteTo(hn::RebindToSigned<WordTag>(), narrow));
  }
}

template <typename T>
void MixMurmur3(Operand<T> values, const uint64_t* validity, int32_t count, uint32_t* hashes) {
  const WordTag d;
  const int32_t lanes = hn::Lanes(d);
  for (int32_t row = 0; row < count; row += lanes) {
    const Words seed = hn::LoadU(d, hashes + row);
    const Words first = LoadWords(values.at(row));
    Words hash;
    if constexpr (sizeof(T) == 8) {
      const Words second = LoadWords(values.at(row) + lanes / 2);
      hash = MixWords(seed, hn::ConcatEven(d, second, first));
      hash = Finish(MixWords(hash, hn::ConcatOdd(d, second, first)), 8);
    } else {
      hash = Finish(MixWords(seed, first), 4);
    }
    if (validity != nullptr) {
      const uint64_t valid = validity[row / 64] >> (row % 64);
      hash =
          hn::IfThenElse(hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&valid)), hash, seed);
    }
    hn::StoreU(hash, d, hashes + row);
  }
}

// Doubles hold every int exactly, and a quotient that isn't whole is too far from being so to
// round to it.
void PositiveModulo(int32_t* hashes, int32_t count, int32_t divisor) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<int32_t, decltype(d)> ints;
  const auto divisors = hn::Set(d, divisor);
  for (int32_t row = 0; row < count; row += hn::Lanes(d)) {
    const auto hash = hn::PromoteTo(d, hn::LoadU(ints, hashes + row));
    const auto multiple = hn::Mul(hn::Floor(hn::Div(hash, divisors)), divisors);
    hn::StoreU(hn::DemoteTo(ints, hn::Sub(hash, multiple)), ints, hashes + row);
  }
}

}  // namespace
}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

template <typename T>
void MixMurmur3(Operand<T> values, const uint64_t* validity, int32_t count, int32_t* hashes) {
  COLONNADE_SIMD_DISPATCH(MixMurmur3(values, validity, count, reinterpret_cast<uint32_t*>(hashes)));
}

template void MixMurmur3(Operand<int8_t>, const uint64_t*, int32_t, int32_t*);
template void MixMurmur3(Operand<int16_t>, const uint64_t*, int32_t, int32_t*);
template void MixMurmur3(Operand<int32_t>, const uint64_t*, int32_t, int32_t*);
template void MixMurmur3(Operand<int64_t>, const uint64_t*, int32_t, int32_t*);
template void MixMurmur3(Operand<float>, const uint64_t*, int32_t, int32_t*);
template void MixMurmur3(Operand<double>, const uint64_t*, int32_t, int32_t*);

int32_t Murmur3OfBytes(const uint8_t* bytes, uint32_t size, int32_t seed) {
  auto hash = static_cast<uint32_t>(seed);
  const auto mix = [&hash](uint32_t word) {
    hash = std::rotl(hash ^ (std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593), 13) * 5 + 0xE6546B64;
  };
  uint32_t next = 0;
  for (; next + 4 <= size; next += 4) mix(LoadUnaligned<uint32_t>(bytes + next));
  for (; next < size; ++next) mix(static_cast<int8_t>(bytes[next]));
  hash ^= size;
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6B;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35;
  return hash ^ (hash >> 16);
}

void PositiveModulo(int32_t* hashes, int32_t count, int32_t divisor) {
  COLONNADE_SIMD_DISPATCH(PositiveModulo(hashes, count, divisor));
}

}  // namespace colonnade::simd
#endif
