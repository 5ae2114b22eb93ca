// Writing and reading the bytes of a block.
#pragma once

#include <algorithm>
#include <cstring>

#include "common/error.h"
#include "memory/memory_pool.h"

namespace colonnade::block {

// Bytes that grow at their end. kBufferPadding past the end may always be overwritten.
class ByteBuilder {
 public:
  explicit ByteBuilder(MemoryPool& pool) : pool_(&pool) {}

  // Adds uninitialized bytes. The pointer is valid until the builder next grows.
  uint8_t* Extend(size_t bytes) {
    if (!buffer_ || size_ + bytes > buffer_.size()) Grow(size_ + bytes);
    size_ += bytes;
    return buffer_.data() + size_ - bytes;
  }

  void Put(Bytes bytes) { std::copy_n(bytes.data(), bytes.size(), Extend(bytes.size())); }
  void PutByte(uint8_t byte) { *Extend(1) = byte; }

  void PutVarint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) PutByte(value | 0x80);
    PutByte(value);
  }

  void PutSignedVarint(int64_t value) {
    PutVarint(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
  }

  void Truncate(size_t size) { size_ = size; }

  void ReleaseMemory() {
    buffer_ = {};
    size_ = 0;
  }

  size_t size() const { return size_; }
  MutableBytes bytes() const { return {buffer_.data(), size_}; }

 private:
  [[gnu::noinline]] void Grow(size_t min_bytes) {
    constexpr size_t kMinBytes = 4 * kKiB - kBufferPadding;
    Buffer larger = pool_->Allocate(std::max({min_bytes, size_ + size_ / 2, kMinBytes}));
    std::copy_n(buffer_.data(), size_, larger.data());
    buffer_ = std::move(larger);
  }

  MemoryPool* pool_;
  Buffer buffer_;
  size_t size_ = 0;
};

// Reads bytes that nobody vouches for, and throws CorruptDataError rather than pass their end.
class ByteCursor {
 public:
  explicit ByteCursor(Bytes bytes) : rest_(bytes) {}

  Bytes Take(size_t bytes) {
    COLONNADE_CHECK_DATA(bytes <= rest_.size(), "a block is shorter than its contents");
    const Bytes taken = rest_.first(bytes);
    rest_ = rest_.subspan(bytes);
    return taken;
  }

  uint8_t TakeByte() { return Take(1)[0]; }

  uint64_t TakeVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = TakeByte();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    ThrowCorruptData("a number in a block is too long");
  }

  int64_t TakeSignedVarint() {
    const uint64_t zigzag = TakeVarint();
    return static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }

  bool at_end() const { return rest_.empty(); }

 private:
  Bytes rest_;
};

}  // namespace colonnade::block
