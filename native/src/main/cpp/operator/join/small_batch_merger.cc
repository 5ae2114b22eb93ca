#include "operator/join/small_batch_merger.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace colonnade::join {
namespace {

constexpr int32_t kSmallRows = 128;
constexpr int64_t kSmallBytes = 16 * kKiB;
constexpr int32_t kMaxMergedBatches = 32;

bool IsSmall(const Batch& batch) {
  return batch.row_count <= kSmallRows && FlatBytes(batch) <= kSmallBytes;
}

}  // namespace

std::optional<Batch> SmallBatchMerger::Pull() {
  if (held_) return std::exchange(held_, std::nullopt);
  if (ended_) return std::nullopt;
  ended_ = true;
  try {
    std::optional<Batch> batch = input_->Next();
    ended_ = !batch;
    return batch;
  } catch (...) {
    failure_ = std::current_exception();
    return std::nullopt;
  }
}

std::optional<Batch> SmallBatchMerger::Next() {
  std::optional<Batch> batch = Pull();
  if (!batch && failure_) std::rethrow_exception(failure_);
  if (!batch || !IsSmall(*batch)) return batch;
  const int32_t limit = batches_to_merge_;
  batches_to_merge_ = std::min(2 * limit, kMaxMergedBatches);
  if (limit == 1) return batch;
  RowStore rows(schema_, pool_);
  for (int32_t merged = 1; batch; ++merged) {
    rows.Append(*batch);
    batch = merged < limit ? Pull() : std::nullopt;
    if (batch && !IsSmall(*batch)) held_.swap(batch);
  }
  std::array<uint32_t, kSmallRows * kMaxMergedBatches> all;
  std::iota(all.begin(), all.begin() + rows.row_count(), 0);
  return rows.Gather(std::span(all).first(rows.row_count()), pool_);
}

}  // namespace colonnade::join
