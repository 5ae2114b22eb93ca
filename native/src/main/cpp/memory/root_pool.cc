#include "memory/root_pool.h"

#include <algorithm>

#include "common/error.h"

namespace colonnade {
namespace {

// What a reservation leaves over for the batches in flight, so that they rarely force a spill.
constexpr int64_t kWorkingBytes = 1 * kMiB;

}  // namespace

MemoryPool& RootPool::AddChild(std::string name) {
  const std::lock_guard lock(mutex_);
  return children_.emplace_back(*this, std::move(name));
}

int64_t RootPool::step_bytes() const {
  if (used_bytes_ < 16 * kMiB) return 1 * kMiB;
  return used_bytes_ < 64 * kMiB ? 4 * kMiB : 8 * kMiB;
}

void* RootPool::AllocateBlock(int64_t block_size) {
  std::vector<const Spillable*> tried;
  std::unique_lock lock(mutex_);
  void* block = cache_.Take(block_size);
  while (block == nullptr && spare_bytes() < block_size) {
    lock.unlock();
    if (!FindQuota(block_size, Need::kOptional) && !SpillLargest(0, tried) &&
        !FindQuota(block_size, Need::kEssential)) {
      listener_.ThrowOutOfMemory(block_size, Describe());
      ThrowInternalError("the listener throws when asked to", __func__);
    }
    lock.lock();
  }
  if (block == nullptr) block = BlockCache::AllocateFromSystem(block_size);
  used_bytes_ += block_size;
  promised_bytes_ = std::max<int64_t>(0, promised_bytes_ - block_size);
  return block;
}

void RootPool::FreeBlock(void* block, int64_t block_size) noexcept {
  std::unique_lock lock(mutex_);
  used_bytes_ -= block_size;
  if (!cache_.Keep(block, block_size)) BlockCache::FreeToSystem(block, block_size);
  const int64_t surplus = spare_bytes() - promised_bytes_ - step_bytes();
  if (surplus < step_bytes()) return;
  granted_bytes_ -= surplus;
  lock.unlock();
  listener_.Release(surplus);
}

bool RootPool::FindQuota(int64_t bytes, Need need) {
  std::unique_lock lock(mutex_);
  const int64_t missing = bytes - spare_bytes();
  if (missing <= 0) return true;
  const int64_t request = RoundUp(missing, need == Need::kOptional ? step_bytes() : 256 * kKiB);
  lock.unlock();
  const int64_t grant = listener_.Acquire(request, need);
  lock.lock();
  granted_bytes_ += grant;
  if (spare_bytes() < bytes) cache_.Clear();
  return spare_bytes() >= bytes;
}

bool RootPool::TryReserve(int64_t bytes, int64_t caller_bytes) {
  {
    const std::lock_guard lock(mutex_);
    promised_bytes_ = bytes + kWorkingBytes;
  }
  std::vector<const Spillable*> tried;
  while (!FindQuota(bytes + kWorkingBytes, Need::kOptional)) {
    if (SpillLargest(caller_bytes, tried)) continue;
    const std::lock_guard lock(mutex_);
    promised_bytes_ = 0;
    return false;
  }
  return true;
}

bool RootPool::SpillLargest(int64_t min_bytes, std::vector<const Spillable*>& tried) {
  std::unique_lock<Spillable> victim;
  {
    const std::lock_guard lock(mutex_);
    for (Spillable* candidate : spillables_) {
      const int64_t bytes = candidate->pool_.used_bytes();
      if (bytes <= min_bytes || std::ranges::find(tried, candidate) != tried.end()) continue;
      std::unique_lock idle(*candidate, std::try_to_lock);
      if (!idle) continue;
      victim = std::move(idle);
      min_bytes = bytes;
    }
  }
  if (!victim) return false;
  tried.push_back(victim.mutex());
  victim.mutex()->Spill();
  return true;
}

int64_t RootPool::Reclaim(int64_t bytes) {
  const auto granted = [this] {
    const std::lock_guard lock(mutex_);
    return granted_bytes_;
  };
  const int64_t before = granted();
  std::vector<const Spillable*> tried;
  do {
    ReleaseUnused();
  } while (before - granted() < bytes && SpillLargest(0, tried));
  return std::max<int64_t>(0, before - granted());
}

void RootPool::ReleaseUnused() {
  std::unique_lock lock(mutex_);
  cache_.Clear();
  const int64_t unused = spare_bytes();
  granted_bytes_ -= unused;
  promised_bytes_ = 0;
  lock.unlock();
  if (unused > 0) listener_.Release(unused);
}

void RootPool::Register(Spillable& spillable) {
  const std::lock_guard lock(mutex_);
  spillables_.push_back(&spillable);
}

void RootPool::Unregister(Spillable& spillable) {
  const std::lock_guard lock(mutex_);
  std::erase(spillables_, &spillable);
}

int64_t RootPool::used_bytes() const {
  const std::lock_guard lock(mutex_);
  return used_bytes_;
}

std::string RootPool::Describe() const {
  const auto kib = [](int64_t bytes) {
    return std::to_string(RoundUp(bytes, kKiB) / kKiB) + " KiB";
  };
  const std::lock_guard lock(mutex_);
  std::string text = "task: " + kib(used_bytes_) + " used of " + kib(granted_bytes_) + " granted";
  for (const MemoryPool& child : children_) {
    if (child.peak_bytes() == 0) continue;
    text += "\n  " + child.name() + ": " + kib(child.used_bytes()) + " used, peak " +
            kib(child.peak_bytes());
  }
  return text;
}

}  // namespace colonnade
