#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "common/bytes.h"

namespace colonnade {

// Bytes past the end of every Buffer that may be read and overwritten, so that a loop can finish
// with a whole vector register.
inline constexpr size_t kBufferPadding = 64;

// A shared reference to bytes from a MemoryPool. The last copy frees them, on any thread. Whoever
// allocates a buffer fills it, and nobody changes it once it is shared.
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::shared_ptr<uint8_t> data, size_t size) : data_(std::move(data)), size_(size) {}

  explicit operator bool() const { return data_ != nullptr; }

  uint8_t* data() const { return data_.get(); }
  size_t size() const { return size_; }
  MutableBytes bytes() const { return {data(), size_}; }

  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data_.get());
  }

  // Whether no other copy exists, so that the owner may write to it again.
  bool unique() const { return data_.use_count() == 1; }

 private:
  std::shared_ptr<uint8_t> data_;
  size_t size_ = 0;
};

}  // namespace colonnade
