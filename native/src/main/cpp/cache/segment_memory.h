// Memory for stored segments, which outlive tasks and so come from no pool: Spark charges them to
// its storage pool. All but small ones are mappings, so that freeing one returns it to the OS.
#pragma once

#include <cstddef>

namespace colonnade::cache {

// Throws std::bad_alloc.
void* AllocateSegment(size_t size);

void FreeSegment(void* segment, size_t size) noexcept;

}  // namespace colonnade::cache
