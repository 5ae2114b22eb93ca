// Bitmaps that Parquet stores in runs: definition levels and booleans.
#pragma once

#include <cstdint>

#include "memory/memory_pool.h"

namespace colonnade {

// Decodes `count` bits from runs that lie in a Buffer.
Buffer DecodeBitRuns(Bytes runs, int32_t count, MemoryPool& pool);

// Whether one repeated run says that all `count` bits are set, as in most pages' levels.
bool IsRunOfOnes(Bytes runs, int32_t count);

// The set bits among `count` from `first` on.
int32_t CountBits(const Buffer& bitmap, int32_t first, int32_t count);

// Those bits as a bitmap of their own.
Buffer SliceBits(const Buffer& bitmap, int32_t first, int32_t count, MemoryPool& pool);

}  // namespace colonnade
