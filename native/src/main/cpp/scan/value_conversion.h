#pragma once

#include <cstdint>

#include "scan/scan_source.h"

namespace colonnade {

// Some of the next `count` values: those at the ascending `indices`, or all if that is null.
struct Picks {
  int32_t count;
  const uint32_t* indices = nullptr;
  int32_t picked = count;

  int64_t operator[](int32_t i) const { return indices != nullptr ? indices[i] : i; }
};

// Turns picked fixed-width values, which lie in a Buffer, into a vector of `type` with no nulls.
// Strings point into that buffer, which the caller adds to the vector's heaps.
Vector ConvertValues(const uint8_t* values, Picks picks, const StoredType& stored, Type type,
                     MemoryPool& pool);

}  // namespace colonnade
