#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "memory/memory_pool.h"
#include "vector/string_view.h"

namespace colonnade {

// Append-only storage for long strings. Bytes never move, and live as long as the buffers do.
class StringHeap {
 public:
  explicit StringHeap(MemoryPool& pool) : pool_(&pool) {}

  uint8_t* Allocate(size_t bytes) {
    if (bytes > static_cast<size_t>(end_ - next_)) AddBuffer(bytes);
    uint8_t* start = next_;
    next_ += bytes;
    return start;
  }

  // The same string, no longer depending on the heap that it came from.
  StringView Copy(const StringView& string) {
    if (string.is_inline()) return string;
    uint8_t* copy = Allocate(string.size());
    std::memcpy(copy, string.data(), string.size());
    return StringView::FromWords(string.head(), reinterpret_cast<uint64_t>(copy));
  }

  const std::vector<Buffer>& buffers() const { return buffers_; }
  int64_t allocated_bytes() const { return allocated_bytes_; }

 private:
  static constexpr int64_t kMinBufferBytes = 4 * kKiB;
  static constexpr int64_t kMaxBufferBytes = 256 * kKiB;

  void AddBuffer(size_t min_bytes) {
    const size_t usual_bytes =
        std::clamp(allocated_bytes_, kMinBufferBytes, kMaxBufferBytes) - kBufferPadding;
    buffers_.push_back(pool_->Allocate(std::max(min_bytes, usual_bytes)));
    next_ = buffers_.back().data();
    end_ = next_ + buffers_.back().size();
    allocated_bytes_ += buffers_.back().size() + kBufferPadding;
  }

  MemoryPool* pool_;
  std::vector<Buffer> buffers_;
  uint8_t* next_ = nullptr;
  uint8_t* end_ = nullptr;
  int64_t allocated_bytes_ = 0;
};

}  // namespace colonnade
