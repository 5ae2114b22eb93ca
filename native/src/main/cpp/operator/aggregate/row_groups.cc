#include "operator/aggregate/row_groups.h"

#include <numeric>

#include "simd/reduce.h"

namespace colonnade {

void RowGroups::Settle(int32_t row_count, uint32_t group_count) {
  const bool had_one_group = group_count_ == 1;
  row_count_ = row_count;
  group_count_ = group_count;
  run_count_ = 0;
  if (group_count > kMaxRuns) return;
  uint32_t* next = rows_by_group_.data();
  if (group_count == 1) {
    if (!had_one_group) std::iota(next, next + kMaxBatchRows, 0);
    runs_[run_count_++] = {0, {next, static_cast<size_t>(row_count)}};
    return;
  }
  for (uint32_t group = 0; group < group_count; ++group) {
    const size_t count = simd::FindEqual(ids(), row_count, group, next);
    if (count > 0) runs_[run_count_++] = {group, {next, count}};
    next += count;
  }
}

}  // namespace colonnade
