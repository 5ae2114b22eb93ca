// Kernels work in groups of 64 rows, one bitmap word. Their inputs and outputs have room for the
// row count rounded up to 64, as MemoryPool::AllocateValues gives, unless they say otherwise.
#pragma once

#include <cstdint>

namespace colonnade::simd {

// An array, or one value that is repeated 64 times and read with an index mask of zero. So one
// loop serves columns and constants.
template <typename T>
struct Operand {
  const T* values;
  int32_t index_mask = -1;

  const T* at(int32_t row) const { return values + (row & index_mask); }
  const T& operator[](int32_t row) const { return *at(row); }
};

}  // namespace colonnade::simd
