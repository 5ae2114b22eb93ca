#include "memory/memory_pool.h"

#include <cstring>

#include "memory/block_cache.h"
#include "memory/root_pool.h"

namespace colonnade {

Buffer MemoryPool::Allocate(size_t bytes) {
  const size_t padded_bytes = bytes + kBufferPadding;
  auto* data = static_cast<uint8_t*>(AllocateRaw(padded_bytes));
  return {{data, [this, padded_bytes](uint8_t* block) { FreeRaw(block, padded_bytes); }}, bytes};
}

Buffer MemoryPool::AllocateZeroed(size_t bytes) {
  Buffer buffer = Allocate(bytes);
  std::memset(buffer.data(), 0, bytes);
  return buffer;
}

void* MemoryPool::AllocateRaw(size_t bytes) {
  const auto block_size = static_cast<int64_t>(BlockCache::BlockSize(bytes));
  void* block = root_.AllocateBlock(block_size);
  const int64_t used = used_bytes_.fetch_add(block_size, std::memory_order_relaxed) + block_size;
  if (used > peak_bytes()) peak_bytes_.store(used, std::memory_order_relaxed);
  return block;
}

void MemoryPool::FreeRaw(void* block, size_t bytes) noexcept {
  const auto block_size = static_cast<int64_t>(BlockCache::BlockSize(bytes));
  used_bytes_.fetch_sub(block_size, std::memory_order_relaxed);
  root_.FreeBlock(block, block_size);
}

bool MemoryPool::TryReserve(int64_t bytes) { return root_.TryReserve(bytes, used_bytes()); }

}  // namespace colonnade
