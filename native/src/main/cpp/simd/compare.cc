#include "simd/compare.h"

#include <type_traits>

#include "common/bytes.h"
#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/compare.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/mask-inl.h"

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <Comparison kComparison, typename T>
void CompareAll(Operand<T> left, Operand<T> right, int32_t count, uint64_t* out) {
  const hn::ScalableTag<T> d;
  StoreMasks(d, count, out, [&](int32_t row) HWY_ATTR {
    const auto a = hn::LoadU(d, left.at(row));
    const auto b = hn::LoadU(d, right.at(row));
    if constexpr (!std::is_floating_point_v<T>) {
      return kComparison == Comparison::kEqual ? hn::Eq(a, b) : hn::Lt(a, b);
    } else if constexpr (kComparison == Comparison::kEqual) {
      return hn::Or(hn::Eq(a, b), hn::And(hn::IsNaN(a), hn::IsNaN(b)));
    } else {
      return hn::Or(hn::Lt(a, b), hn::AndNot(hn::IsNaN(a), hn::IsNaN(b)));
    }
  });
}

template <typename T>
void Compare(Comparison comparison, Operand<T> left, Operand<T> right, int32_t count,
             uint64_t* out) {
  if (comparison == Comparison::kEqual)
    return CompareAll<Comparison::kEqual>(left, right, count, out);
  CompareAll<Comparison::kLess>(left, right, count, out);
}

template <typename T>
void Blend(const uint64_t* words, Operand<T> values, int32_t count, T* out) {
  const hn::ScalableTag<T> d;
  for (int32_t row = 0; row < RoundUp(count, 64); row += hn::Lanes(d)) {
    const uint64_t part = words[row / 64] >> (row % 64);
    const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&part));
    hn::StoreU(hn::IfThenElse(mask, hn::LoadU(d, values.at(row)), hn::LoadU(d, out + row)), d,
               out + row);
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

template <typename T>
void Compare(Comparison comparison, Operand<T> left, Operand<T> right, int32_t count,
             uint64_t* out) {
  COLONNADE_SIMD_DISPATCH(Compare(comparison, left, right, count, out));
}

template <typename T>
void Blend(const uint64_t* words, Operand<T> values, int32_t count, T* out) {
  COLONNADE_SIMD_DISPATCH(Blend(words, values, count, out));
}

template void Compare(Comparison, Operand<int8_t>, Operand<int8_t>, int32_t, uint64_t*);
template void Compare(Comparison, Operand<int16_t>, Operand<int16_t>, int32_t, uint64_t*);
template void Compare(Comparison, Operand<int32_t>, Operand<int32_t>, int32_t, uint64_t*);
template void Compare(Comparison, Operand<int64_t>, Operand<int64_t>, int32_t, uint64_t*);
template void Compare(Comparison, Operand<float>, Operand<float>, int32_t, uint64_t*);
template void Compare(Comparison, Operand<double>, Operand<double>, int32_t, uint64_t*);
template void Blend(const uint64_t*, Operand<int32_t>, int32_t, int32_t*);
template void Blend(const uint64_t*, Operand<int64_t>, int32_t, int64_t*);

}  // namespace colonnade::simd
#endif
