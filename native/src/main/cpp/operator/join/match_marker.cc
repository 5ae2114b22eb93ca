#include "operator/join/match_marker.h"

#include <algorithm>

namespace colonnade::join {

MatchMarker::MatchMarker(const JoinSpec& spec, const JoinTable& table, uint64_t* build_matched,
                         const OperatorContext& context)
    : spec_(spec),
      table_(table),
      build_matched_(build_matched),
      context_(context),
      condition_input_(spec.condition_columns, table, context.pool),
      unmatched_rows_(context.pool) {
  if (build_matched != nullptr && spec.condition && !table.is_unique())
    unmatched_rows_.assign(table.grouped_rows().begin(), table.grouped_rows().end());
}

void MatchMarker::Mark(const Batch& probe, Selection& probe_matched) {
  Selection rows = Selection::All(probe.row_count);
  rows.Subtract(probe_matched.words());
  if (build_matched_ == nullptr && !spec_.condition) {
    table_.KeepPresent(probe, spec_.probe.keys, rows, context_.pool);
    return probe_matched.Unite(rows);
  }
  table_.Find(probe, spec_.probe.keys, rows, hits_, context_.pool);
  passed_probe_rows_ = Selection::None(probe.row_count);
  if (build_matched_ == nullptr) return MarkProbeRows(probe, probe_matched);
  spec_.condition ? MarkBuildRows(probe) : MarkWholeGroups();
}

void MatchMarker::MarkProbeRows(const Batch& probe, Selection& matched) {
  if (table_.is_unique()) {
    for (int32_t hit = 0; hit < hits_.count; ++hit) Add(probe, hits_.rows[hit], hits_.groups[hit]);
    Flush(probe);
    return matched.Unite(passed_probe_rows_);
  }
  const uint32_t* starts = table_.group_starts();
  const uint32_t* grouped = table_.grouped_rows().data();
  // Each round tries more of the candidates of the rows that are still open.
  for (int64_t tried = 0; hits_.count > 0;) {
    const int64_t step = std::clamp<int64_t>(tried, 1, kMaxBatchRows);
    for (int32_t hit = 0; hit < hits_.count; ++hit) {
      const int64_t first = starts[hits_.groups[hit]] + tried;
      const int64_t end = std::min<int64_t>(first + step, starts[hits_.groups[hit] + 1]);
      for (int64_t next = first; next < end; ++next) Add(probe, hits_.rows[hit], grouped[next]);
    }
    Flush(probe);
    tried += step;
    int32_t open = 0;
    for (int32_t hit = 0; hit < hits_.count; ++hit) {
      const uint32_t row = hits_.rows[open] = hits_.rows[hit];
      const uint32_t group = hits_.groups[open] = hits_.groups[hit];
      open += !passed_probe_rows_.Contains(row) && starts[group] + tried < starts[group + 1];
    }
    hits_.count = open;
  }
  matched.Unite(passed_probe_rows_);
}

void MatchMarker::MarkBuildRows(const Batch& probe) {
  for (int32_t hit = 0; hit < hits_.count; ++hit) {
    const uint32_t group = hits_.groups[hit];
    if (!table_.is_unique()) {
      for (const uint32_t row : UnmatchedRowsOf(group)) Add(probe, hits_.rows[hit], row);
    } else if (!bits::Test(build_matched_, group)) {
      Add(probe, hits_.rows[hit], group);
    }
  }
  Flush(probe);
}

std::span<const uint32_t> MatchMarker::UnmatchedRowsOf(uint32_t group) {
  uint32_t* first = unmatched_rows_.data() + table_.group_starts()[group];
  const uint32_t* end = unmatched_rows_.data() + table_.group_starts()[group + 1];
  uint32_t* kept = first;
  for (const uint32_t* next = first; next != end && *next != kNoRow; ++next) {
    *kept = *next;
    kept += !bits::Test(build_matched_, *next);
  }
  if (kept != end) *kept = kNoRow;
  return {first, kept};
}

void MatchMarker::MarkWholeGroups() {
  const std::span groups = std::span(hits_.groups).first(hits_.count);
  if (table_.is_unique()) {
    for (const uint32_t row : groups) bits::Set(build_matched_, row);
    return;
  }
  const uint32_t* starts = table_.group_starts();
  const uint32_t* grouped = table_.grouped_rows().data();
  for (const uint32_t group : groups) {
    // With no condition, the rows of a group all match at once.
    if (bits::Test(build_matched_, grouped[starts[group]])) continue;
    for (uint32_t next = starts[group]; next < starts[group + 1]; ++next)
      bits::Set(build_matched_, grouped[next]);
  }
}

void MatchMarker::Flush(const Batch& probe) {
  const Pairs all{probe_rows_, build_rows_};
  for (int32_t first = 0; first < pair_count_;) {
    context_.task.CheckCancelled();
    Pairs pairs = all.Slice(first, pair_count_ - first);
    pairs = pairs.Slice(0, condition_input_.BatchablePairs(probe, pairs));
    Selection passed = Selection::All(pairs.size());
    spec_.condition(condition_input_.Gather(probe, pairs), passed);
    if (build_matched_ != nullptr) {
      passed.ForEach([&](int32_t pair) { bits::Set(build_matched_, pairs.build_rows[pair]); });
    } else {
      passed.ForEach([&](int32_t pair) { passed_probe_rows_.Add(pairs.probe_rows[pair]); });
    }
    first += pairs.size();
  }
  pair_count_ = 0;
}

}  // namespace colonnade::join
