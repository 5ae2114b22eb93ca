#pragma once

#include <cstdint>
#include <string>

namespace colonnade {

// Whether the engine can do without a grant.
enum class Need {
  kOptional,   // An operator would like to grow, and spills if it can't.
  kEssential,  // Working memory, asked for after everything has been spilled.
};

// The ledger that a RootPool is charged to. Any thread may call it, and no lock of the pool is
// held meanwhile, so it may block and may call RootPool::Reclaim.
class MemoryListener {
 public:
  virtual ~MemoryListener() = default;

  // Returns the bytes granted, which may be fewer than were asked for.
  virtual int64_t Acquire(int64_t bytes, Need need) = 0;

  virtual void Release(int64_t bytes) noexcept = 0;

  // Throws the host's own out-of-memory error.
  virtual void ThrowOutOfMemory(int64_t bytes, const std::string& pool_tree) = 0;
};

}  // namespace colonnade
