#include "memory/spillable.h"

#include "memory/root_pool.h"

namespace colonnade {

Spillable::Spillable(MemoryPool& pool, std::function<void()> spill)
    : pool_(pool), spill_(std::move(spill)) {
  pool_.root().Register(*this);
}

Spillable::~Spillable() {
  Wait();
  pool_.root().Unregister(*this);
}

void Spillable::lock() {
  Wait();
  if (!spill_failure_) return;
  const std::exception_ptr failure = spill_failure_;
  unlock();
  std::rethrow_exception(failure);
}

bool Spillable::try_lock() {
  if (busy_.exchange(true, std::memory_order_acquire)) return false;
  exceptions_at_lock_ = std::uncaught_exceptions();
  return true;
}

void Spillable::unlock() {
  broken_ |= std::uncaught_exceptions() > exceptions_at_lock_;
  busy_.store(false, std::memory_order_release);
  busy_.notify_all();
}

void Spillable::Wait() {
  while (!try_lock()) busy_.wait(true);
}

void Spillable::Spill() {
  if (broken_) return;
  try {
    spill_();
  } catch (...) {
    spill_failure_ = std::current_exception();
    throw;
  }
}

}  // namespace colonnade
