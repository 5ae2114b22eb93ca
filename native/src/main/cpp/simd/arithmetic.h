#pragma once

#include <cstdint>

#include "simd/operand.h"

namespace colonnade::simd {

// Only floats divide.
enum class Operation { kAdd, kSubtract, kMultiply, kDivide };

// Computes the wrapped result for two integers, and returns whether it wrapped.
template <typename T>
bool Overflows(Operation operation, T left, T right, T& result) {
  if (operation == Operation::kAdd) return __builtin_add_overflow(left, right, &result);
  if (operation == Operation::kSubtract) return __builtin_sub_overflow(left, right, &result);
  return __builtin_mul_overflow(left, right, &result);
}

// Integers wrap, and set bit i of `overflows` where they did. Floats set none. For signed integers
// of up to 64 bits, float and double. `out` is neither operand.
template <typename T>
void Arithmetic(Operation operation, Operand<T> left, Operand<T> right, int32_t count, T* out,
                uint64_t* overflows);

}  // namespace colonnade::simd
