#include "memory/spillable.h"

#include "memory/root_pool.h"

namespace colonnade {

Spillable::Spillable(MemoryPool& pool, std::function<void()> spill)
    : pool_(pool), spill_(std::move(spill)) {
  pool_.root().Register(*this);
}

Spillable::~Spillable() {
  lock();
  pool_.root().Unregister(*this);
}

}  // namespace colonnade
