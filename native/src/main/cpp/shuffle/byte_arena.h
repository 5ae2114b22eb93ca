#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "memory/memory_pool.h"

namespace colonnade::shuffle {

// Append-only room for bytes that never move. Unlike a StringHeap it can use its chunks again, and
// they grow to the size of a huge page, because faults would cost more than the copying.
class ByteArena {
 public:
  explicit ByteArena(MemoryPool& pool) : pool_(pool) {}

  uint8_t* Allocate(size_t bytes) {
    if (bytes > static_cast<size_t>(end_ - next_)) StartChunk(bytes);
    next_ += bytes;
    return next_ - bytes;
  }

  // About what allocating `bytes` would take from the pool.
  int64_t BytesToAllocate(int64_t bytes) const {
    if (bytes <= end_ - next_) return 0;
    return started_ < chunks_.size() ? bytes : bytes + NextChunkBytes();
  }

  void Clear() {
    started_ = 0;
    used_bytes_ = 0;
    next_ = end_ = nullptr;
  }

  void ReleaseMemory() {
    Clear();
    chunks_.clear();
  }

  const std::vector<Buffer>& chunks() const { return chunks_; }
  int64_t used_bytes() const { return used_bytes_; }

 private:
  size_t NextChunkBytes() const {
    return std::bit_floor<size_t>(std::clamp(used_bytes_, 4 * kKiB, 2 * kMiB)) - kBufferPadding;
  }

  void StartChunk(size_t min_bytes) {
    if (started_ == chunks_.size()) chunks_.emplace_back();
    Buffer& chunk = chunks_[started_++];
    if (chunk.size() < min_bytes) chunk = pool_.Allocate(std::max(min_bytes, NextChunkBytes()));
    next_ = chunk.data();
    end_ = next_ + chunk.size();
    used_bytes_ += chunk.size() + kBufferPadding;
  }

  MemoryPool& pool_;
  std::vector<Buffer> chunks_;
  size_t started_ = 0;
  int64_t used_bytes_ = 0;
  uint8_t* next_ = nullptr;
  uint8_t* end_ = nullptr;
};

}  // namespace colonnade::shuffle
