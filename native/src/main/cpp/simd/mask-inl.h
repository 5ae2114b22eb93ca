// For kernels that produce bitmaps. Included once for each instruction set, as Highway requires.
#if defined(COLONNADE_SIMD_MASK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef COLONNADE_SIMD_MASK_INL_H_
#undef COLONNADE_SIMD_MASK_INL_H_
#else
#define COLONNADE_SIMD_MASK_INL_H_
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {

// Writes the masks that `mask_at(row)` returns for each vector of rows.
template <typename Tag, typename MaskAt>
HWY_INLINE void StoreMasks(Tag d, int32_t count, uint64_t* out, MaskAt mask_at) {
  constexpr int kLanes = hwy::HWY_NAMESPACE::MaxLanes(Tag());
  for (int32_t first = 0; first < count; first += 64) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < 64; lane += kLanes) {
      uint64_t part = 0;
      hwy::HWY_NAMESPACE::StoreMaskBits(d, mask_at(first + lane),
                                        reinterpret_cast<uint8_t*>(&part));
      word |= part << lane;
    }
    out[first / 64] = word;
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
