#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "memory/block_cache.h"
#include "memory/memory_listener.h"
#include "memory/memory_pool.h"
#include "memory/spillable.h"

namespace colonnade {

// All native memory of one task. It takes quota from its listener in steps, so that few
// allocations cross JNI, and never holds more bytes than it was granted. Thread-safe.
//
// Every Buffer must be gone before it is destroyed.
class RootPool {
 public:
  explicit RootPool(MemoryListener& listener) : listener_(listener) {}
  ~RootPool() { ReleaseUnused(); }

  MemoryPool& AddChild(std::string name);

  // Spills idle operators, largest first, until `bytes` have gone back to the listener or nothing
  // more can. Returns how many went back.
  int64_t Reclaim(int64_t bytes);

  // Gives back all quota that no live block needs.
  void ReleaseUnused();

  int64_t used_bytes() const;

  // A line for each pool that has been used.
  std::string Describe() const;

 private:
  friend class MemoryPool;
  friend class Spillable;

  void* AllocateBlock(int64_t block_size);
  void FreeBlock(void* block, int64_t block_size) noexcept;
  bool TryReserve(int64_t bytes, int64_t caller_bytes);
  void Register(Spillable& spillable);
  void Unregister(Spillable& spillable);

  // Tries to have `bytes` of spare quota, from the listener or else from the cache.
  bool FindQuota(int64_t bytes, Need need);

  // Spills the largest idle operator that holds over `min_bytes` and isn't in `tried`, and adds it
  // there. Returns false if there is none.
  bool SpillLargest(int64_t min_bytes, std::vector<const Spillable*>& tried);

  // These need the mutex.
  int64_t spare_bytes() const { return granted_bytes_ - used_bytes_ - cache_.bytes(); }
  int64_t step_bytes() const;

  MemoryListener& listener_;
  mutable std::mutex mutex_;
  BlockCache cache_;
  int64_t granted_bytes_ = 0;
  int64_t used_bytes_ = 0;
  // What the last TryReserve promised and nobody has allocated yet. It isn't given back unasked.
  int64_t promised_bytes_ = 0;
  std::deque<MemoryPool> children_;
  std::vector<Spillable*> spillables_;
};

}  // namespace colonnade
