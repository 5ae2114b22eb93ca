#include "cache/segment_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "common/bytes.h"

namespace colonnade::cache {
namespace {

// From here on, rounding up to whole pages wastes little.
constexpr size_t kMinMappedBytes = 128 * kKiB;

}  // namespace

void* AllocateSegment(size_t size) {
  // Every page is about to be written, and one call maps them faster than a fault for each.
  void* segment = size < kMinMappedBytes ? std::malloc(std::max<size_t>(size, 1))
                                         : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (segment == nullptr || segment == MAP_FAILED) throw std::bad_alloc();
  return segment;
}

void FreeSegment(void* segment, size_t size) noexcept {
  if (size < kMinMappedBytes) {
    std::free(segment);
  } else {
    munmap(segment, size);
  }
}

}  // namespace colonnade::cache
