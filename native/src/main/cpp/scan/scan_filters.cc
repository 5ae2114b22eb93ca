#include "scan/scan_filters.h"

#include <algorithm>
#include <chrono>

namespace colonnade {
namespace {

// Conditions are timed and put in order once in this many batches. It is prime, so that it doesn't
// keep meeting the same place in a page.
constexpr int64_t kBatchesPerTiming = 13;
constexpr double kWeightOfEarlierTimings = 0.8;

// A key filter that passes over nine in ten of this many rows rests for some batches. It is tried
// again because keys often come in clusters.
constexpr int64_t kRowsToJudgeKeyFilter = 4 * kMaxBatchRows;
constexpr int32_t kBatchesToRest = 64;

}  // namespace

ScanFilters::ScanFilters(std::vector<std::unique_ptr<RowFilter>> filters) {
  for (std::unique_ptr<RowFilter>& filter : filters) conditions_.push_back({std::move(filter)});
}

void ScanFilters::AddKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) {
  key_conditions_.push_back({column, std::move(filter)});
}

void ScanFilters::Apply(const Batch& batch, Selection& rows, const std::function<void(int)>& load) {
  ApplyConditions(batch, rows, load);
  for (KeyCondition& key : key_conditions_) {
    if (rows.IsEmpty()) return;
    if (key.batches_to_rest > 0) {
      --key.batches_to_rest;
      continue;
    }
    load(key.column);
    key.rows_in += rows.Count();
    key.filter->Apply(batch.columns[key.column], rows);
    key.rows_out += rows.Count();
    if (key.rows_in >= kRowsToJudgeKeyFilter) {
      if (key.rows_out * 10 > key.rows_in * 9) key.batches_to_rest = kBatchesToRest;
      key.rows_in = key.rows_out = 0;
    }
  }
}

void ScanFilters::ApplyConditions(const Batch& batch, Selection& rows,
                                  const std::function<void(int)>& load) {
  using Clock = std::chrono::steady_clock;
  const bool is_timed = conditions_.size() > 1 && batch_count_++ % kBatchesPerTiming == 0;
  for (Condition& condition : conditions_) {
    const int32_t rows_in = rows.Count();
    if (rows_in == 0) break;
    const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point();
    for (const int column : condition.filter->columns()) load(column);
    condition.filter->Apply(batch, rows);
    if (!is_timed) continue;
    const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
    condition.nanos = condition.nanos * kWeightOfEarlierTimings + elapsed.count();
    condition.removed_rows =
        condition.removed_rows * kWeightOfEarlierTimings + (rows_in - rows.Count());
  }
  if (!is_timed) return;
  // One that has never run keeps its place at the end.
  std::ranges::stable_sort(conditions_, std::greater(), [](const Condition& condition) {
    return condition.removed_rows / (condition.nanos + 1);
  });
}

}  // namespace colonnade
