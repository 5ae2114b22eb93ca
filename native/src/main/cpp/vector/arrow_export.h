// Copies a column into the classic Arrow layout, since Spark's ArrowColumnVector can't read views.
#pragma once

#include <cstdint>

#include "vector/vector.h"

namespace colonnade {

// Buffers of Arrow's exact sizes, zeroed from `first_row` on. Only strings have offsets, and a
// nested column has only its validity here.
struct ArrowBuffers {
  uint8_t* validity;
  uint8_t* offsets;
  uint8_t* values;
  int32_t first_row = 0;
  bool has_64_bit_offsets = false;
};

// The size of `values` for a column of strings.
int64_t ArrowStringBytes(const Vector& strings);

void ExportToArrow(Type type, const Vector& column, const ArrowBuffers& out);

}  // namespace colonnade
