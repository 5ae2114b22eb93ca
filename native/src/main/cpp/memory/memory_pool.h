#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "memory/buffer.h"

namespace colonnade {

class RootPool;

// The memory of one operator. Whatever grows with data comes from one of these. The RootPool owns
// it, so it outlives the operator and any batch that the operator returned. Thread-safe.
//
// Allocating is reserving: it may block, may spill any Spillable that isn't locked, and throws the
// listener's out-of-memory error if that isn't enough.
class MemoryPool {
 public:
  MemoryPool(RootPool& root, std::string name) : root_(root), name_(std::move(name)) {}

  // Uninitialized, aligned to 64 bytes, and followed by kBufferPadding.
  Buffer Allocate(size_t bytes);
  Buffer AllocateZeroed(size_t bytes);

  // Room for `count` values, rounded up to 64 of them because kernels work in whole bitmap words.
  template <typename T>
  Buffer AllocateValues(size_t count) {
    return Allocate(RoundUp(count, 64) * sizeof(T));
  }

  void* AllocateRaw(size_t bytes);
  void FreeRaw(void* block, size_t bytes) noexcept;

  // Whether `bytes` more can be allocated without pressure. It may spill larger operators to find
  // them. An operator that hears false spills itself, and then goes on allocating.
  [[nodiscard]] bool TryReserve(int64_t bytes);

  RootPool& root() const { return root_; }
  const std::string& name() const { return name_; }
  int64_t used_bytes() const { return used_bytes_.load(std::memory_order_relaxed); }
  int64_t peak_bytes() const { return peak_bytes_.load(std::memory_order_relaxed); }

 private:
  RootPool& root_;
  std::string name_;
  std::atomic<int64_t> used_bytes_ = 0;
  std::atomic<int64_t> peak_bytes_ = 0;
};

// It has no default constructor, so a container can't escape the ledger by accident.
template <typename T>
class PoolAllocator {
 public:
  using value_type = T;

  PoolAllocator(MemoryPool& pool) : pool_(&pool) {}
  template <typename Other>
  PoolAllocator(const PoolAllocator<Other>& other) : pool_(&other.pool()) {}

  T* allocate(size_t count) {
    return static_cast<T*>(pool_->AllocateRaw(count * sizeof(T) + kBufferPadding));
  }
  void deallocate(T* values, size_t count) {
    pool_->FreeRaw(values, count * sizeof(T) + kBufferPadding);
  }

  MemoryPool& pool() const { return *pool_; }
  bool operator==(const PoolAllocator&) const = default;

 private:
  MemoryPool* pool_;
};

template <typename T>
using PoolVector = std::vector<T, PoolAllocator<T>>;

}  // namespace colonnade
