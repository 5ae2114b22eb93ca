#pragma once

#include <cstdint>

#include "scan/page_reader.h"

namespace colonnade {

// Values side by side in `buffer`: of one width, or each after its 32-bit length if they are byte
// arrays. A boolean is a byte.
struct PlainValues {
  Buffer buffer;
  Bytes bytes;
};

// The bytes of one plain value, or 0 for a byte array.
int32_t PlainWidth(const StoredType& stored);

// The `count` values of a page in any encoding but the dictionary's. A plain page isn't copied.
// Fixed-width values are checked to be all there.
PlainValues ToPlainValues(const Page& page, int32_t count, const StoredType& stored,
                          MemoryPool& pool);

}  // namespace colonnade
