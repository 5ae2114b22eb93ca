#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/bytes.h"

namespace colonnade {

// Gets blocks from the system, and keeps freed ones for reuse: a pipeline asks for the same sizes
// at every batch, and fresh pages cost a fault each. Large blocks are mappings of their own, so
// freeing one returns it to the OS. Not thread-safe.
class BlockCache {
 public:
  BlockCache() = default;
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() { Clear(); }

  // The size of the block that serves a request. The other methods take only such sizes.
  static size_t BlockSize(size_t requested_bytes);

  // Aligned to 64 bytes. Throws std::bad_alloc.
  static void* AllocateFromSystem(size_t block_size);
  static void FreeToSystem(void* block, size_t block_size);

  // A kept block, or null.
  void* Take(size_t block_size);

  // Returns false if it doesn't keep this size. When it is full, it empties itself first.
  bool Keep(void* block, size_t block_size);

  void Clear();

  int64_t bytes() const { return bytes_; }

 private:
  static constexpr int kSizeClasses = 96;

  // Each list is threaded through the first word of its blocks.
  std::array<void*, kSizeClasses> free_lists_{};
  int64_t bytes_ = 0;
};

}  // namespace colonnade
