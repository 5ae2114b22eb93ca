#pragma once

#include <cstdint>

#include "simd/operand.h"

namespace colonnade::simd {

enum class Comparison { kEqual, kLess };

// Sets bit i where the comparison holds, in Spark's order: NaN equals itself and is the largest.
// For signed integers of up to 64 bits, float and double.
template <typename T>
void Compare(Comparison comparison, Operand<T> left, Operand<T> right, int32_t count,
             uint64_t* out);

// Copies the values whose bit is set, and leaves the rest of `out`. For int32_t and int64_t.
template <typename T>
void Blend(const uint64_t* words, Operand<T> values, int32_t count, T* out);

}  // namespace colonnade::simd
