// Kernels that group and fold rows.
#pragma once

#include <cstdint>

namespace colonnade::simd {

struct WordSum {
  // Whether no partial sum of up to 4096 values can have wrapped.
  bool is_exact() const { return magnitude < uint64_t{1} << 50; }

  int64_t wrapped_sum = 0;
  // No value is further than one more than this from zero.
  uint64_t magnitude = 0;
};

// Of the values whose bit is set in `validity`, or of all if it is null.
WordSum SumWords(const int64_t* values, const uint64_t* validity, int32_t count);

struct ValueRange {
  int64_t min;
  int64_t max;
};

// Of at least one signed integer of 1, 2, 4 or 8 bytes.
ValueRange RangeOf(int value_bytes, const void* values, int32_t count);

// Writes the positions where `values` equals `wanted`, in order, and returns their number. `out`
// needs room for 16 more than that.
int32_t FindEqual(const uint32_t* values, int32_t count, uint32_t wanted, uint32_t* out);

// sums[i] += (values[i] - base) * scale, wrapping.
void AddScaled(const uint32_t* values, uint32_t base, uint32_t scale, int32_t count,
               uint32_t* sums);

}  // namespace colonnade::simd
