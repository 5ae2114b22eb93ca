#pragma once

#include <atomic>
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

  // For std::lock_guard. Not a std::mutex, which its holder may not try again.
  void lock() {
    while (!try_lock()) busy_.wait(true);
  }
  bool try_lock() { return !busy_.exchange(true, std::memory_order_acquire); }
  void unlock() {
    busy_.store(false, std::memory_order_release);
    busy_.notify_all();
  }

 private:
  friend class RootPool;

  MemoryPool& pool_;
  std::function<void()> spill_;
  std::atomic<bool> busy_ = false;
};

}  // namespace colonnade
