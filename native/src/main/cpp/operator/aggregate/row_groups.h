#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "vector/selection.h"
#include "vector/vector.h"

namespace colonnade {

// The group of each row of a batch. Where groups are few it also lists each group's rows, once for
// all accumulators, which can then keep a state in registers. Too large for the stack.
class RowGroups {
 public:
  // The rows of one group, in order.
  struct Run {
    uint32_t group;
    std::span<const uint32_t> rows;
  };

  // To be filled before Settle.
  uint32_t* mutable_ids() { return ids_.data(); }

  // Takes the ids of `row_count` rows, each below `group_count`.
  void Settle(int32_t row_count, uint32_t group_count);

  const uint32_t* ids() const { return ids_.data(); }
  int32_t row_count() const { return row_count_; }
  uint32_t group_count() const { return group_count_; }

  // Empty if there are many groups.
  std::span<const Run> runs() const { return {runs_.data(), run_count_}; }

  // Calls `visit(state, row)` for the rows where `values` isn't null, in order.
  template <typename State, typename Visitor>
  void ForEachValue(const Vector& values, State* states, Visitor visit) const {
    const auto visit_row = [=, ids = ids()](int32_t row) {
      __builtin_prefetch(states + ids[row + kPrefetchRows]);
      visit(states[ids[row]], row);
    };
    if (!values.validity) {
      for (int32_t row = 0, count = row_count_; row < count; ++row) visit_row(row);
      return;
    }
    Selection rows = Selection::All(row_count_);
    rows.Intersect(values.validity_words());
    rows.ForEach(visit_row);
  }

  // Calls `step(state, value)` for the values that aren't null, in order within each group.
  template <typename T, typename State, typename Step>
  void Fold(const Vector& values, State* states, Step step) const {
    const T* data = values.data<T>();
    if (run_count_ == 0 || values.validity) {
      return ForEachValue(values, states,
                          [=](State& state, int32_t row) { step(state, data[row]); });
    }
    for (const Run& run : runs()) {
      State state = states[run.group];
      for (const uint32_t row : run.rows) step(state, data[row]);
      states[run.group] = state;
    }
  }

 private:
  // Each group costs a pass over the ids. With more, updates rarely wait for each other anyway.
  static constexpr uint32_t kMaxRuns = 8;
  static constexpr int32_t kPrefetchRows = 32;

  alignas(64) std::array<uint32_t, kMaxBatchRows + kPrefetchRows> ids_{};
  std::array<uint32_t, kMaxBatchRows + 16> rows_by_group_;
  std::array<Run, kMaxRuns> runs_;
  size_t run_count_ = 0;
  int32_t row_count_ = 0;
  uint32_t group_count_ = 0;
};

}  // namespace colonnade
