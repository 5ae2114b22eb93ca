#pragma once

#include <atomic>
#include <exception>
#include <functional>

#include "memory/memory_pool.h"

namespace colonnade {

// An operator's offer to give its memory back, and the lock that guards the state in question.
//
// The operator holds the lock whenever it touches that state, and not while it pulls its input.
// Anyone who needs memory, on any thread, only tries the lock and passes over a busy operator. So
// `spill` never re-enters a mutation, and spills can't deadlock.
//
// Declare it as the last member: its destructor waits for a running spill.
class Spillable {
 public:
  // `spill` runs with the lock held, and frees what it can of `pool`.
  Spillable(MemoryPool& pool, std::function<void()> spill);
  Spillable(const Spillable&) = delete;
  Spillable& operator=(const Spillable&) = delete;
  ~Spillable();

  // For std::lock_guard. Throws what a spill threw: its caller may have swallowed that, and the
  // operator has lost rows. Not a std::mutex, which its holder may not try again.
  void lock();
  bool try_lock();
  void unlock();

 private:
  friend class RootPool;

  void Wait();

  // Needs the lock.
  void Spill();

  MemoryPool& pool_;
  std::function<void()> spill_;
  std::atomic<bool> busy_ = false;
  int exceptions_at_lock_ = 0;
  // Whether an exception has left the state half changed, so that it is never spilled again.
  bool broken_ = false;
  std::exception_ptr spill_failure_;
};

}  // namespace colonnade
