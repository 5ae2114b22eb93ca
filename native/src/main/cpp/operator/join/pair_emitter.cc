#include "operator/join/pair_emitter.h"

#include <algorithm>

namespace colonnade::join {
namespace {

// A group's start is fetched twice this many hits ahead, and its rows this many.
constexpr int32_t kPrefetchDistance = 8;

}  // namespace

PairEmitter::PairEmitter(const JoinSpec& spec, const JoinTable& table, uint64_t* build_matched,
                         bool pads_unmatched, const OperatorContext& context)
    : spec_(spec),
      table_(table),
      build_matched_(build_matched),
      pads_unmatched_(pads_unmatched),
      output_(spec.output, table, context.pool),
      condition_input_(spec.condition_columns, table, context.pool),
      pool_(context.pool) {}

void PairEmitter::Start(const Batch& probe, Selection& matched) {
  probe_ = &probe;
  matched_ = &matched;
  cursor_ = {};
  Selection found = Selection::All(probe.row_count);
  table_.Find(probe, spec_.probe.keys, found, hits_, pool_);
  if (!spec_.condition) matched.Unite(found);
  if (pads_unmatched_ && hits_.count < probe.row_count) AddMisses(found);
}

void PairEmitter::AddMisses(const Selection& found) {
  Selection rows = Selection::All(found.size());
  rows.Subtract(matched_->words());
  rows.Unite(found);
  int32_t next_found = hits_.count;
  hits_.count = simd::BitsToIndices(rows.words(), rows.word_count(), hits_.rows.data());
  for (int32_t hit = hits_.count - 1; hit >= 0; --hit)
    hits_.groups[hit] = found.Contains(hits_.rows[hit]) ? hits_.groups[--next_found] : kNoRow;
}

Pairs PairEmitter::NextPairs(int32_t limit, Cursor& end) {
  auto [hit, visited] = cursor_;
  if (table_.is_unique()) {
    end = {std::min(hit + limit, hits_.count)};
    return Pairs{hits_.rows, hits_.groups}.Slice(hit, end.hit - hit);
  }
  const uint32_t* starts = table_.group_starts();
  const uint32_t* grouped = table_.grouped_rows().data();
  const auto group_at = [&](int32_t ahead) {
    const uint32_t group = hits_.groups[std::min(ahead, hits_.count - 1)];
    return group == kNoRow ? 0 : group;
  };
  int32_t count = 0;
  for (; hit < hits_.count && count < limit; ++hit, visited = 0) {
    __builtin_prefetch(starts + group_at(hit + 2 * kPrefetchDistance));
    __builtin_prefetch(grouped + starts[group_at(hit + kPrefetchDistance)]);
    const uint32_t group = hits_.groups[hit];
    std::span<const uint32_t> rows(&kNoRow, 1);
    if (group != kNoRow) rows = {grouped + starts[group] + visited, grouped + starts[group + 1]};
    const bool fits = std::ssize(rows) <= limit - count;
    if (!fits && count > 0) break;
    const uint32_t probe_row = hits_.rows[hit];
    for (const uint32_t row : fits ? rows : rows.first(limit)) {
      probe_rows_[count] = probe_row;
      build_rows_[count++] = row;
    }
    if (!fits) {
      visited += limit;
      break;
    }
  }
  end = {hit, visited};
  return Pairs{probe_rows_, build_rows_}.Slice(0, count);
}

Pairs PairEmitter::ApplyCondition(const Pairs& pairs) {
  Selection passed = Selection::All(pairs.size());
  if (pads_unmatched_) passed.KeepIf([&](int32_t i) { return pairs.build_rows[i] != kNoRow; });
  if (!passed.IsEmpty()) spec_.condition(condition_input_.Gather(*probe_, pairs), passed);
  int32_t kept = 0;
  const auto keep = [&](uint32_t probe_row, uint32_t build_row) {
    pairs.probe_rows[kept] = probe_row;
    pairs.build_rows[kept++] = build_row;
  };
  if (spec_.probe.lone_rows != LoneRows::kNone)
    passed.ForEach([&](int32_t i) { matched_->Add(pairs.probe_rows[i]); });
  if (!pads_unmatched_) {
    passed.ForEach([&](int32_t i) { keep(pairs.probe_rows[i], pairs.build_rows[i]); });
    return pairs.Slice(0, kept);
  }
  for (int32_t i = 0; i < pairs.size(); ++i) {
    const uint32_t row = pairs.probe_rows[i];
    const bool ends_row =
        i + 1 < pairs.size() ? pairs.probe_rows[i + 1] != row : cursor_.visited == 0;
    if (passed.Contains(i)) {
      keep(row, pairs.build_rows[i]);
    } else if (ends_row && !matched_->Contains(row)) {
      keep(row, kNoRow);
    }
  }
  return pairs.Slice(0, kept);
}

std::optional<Batch> PairEmitter::Step() {
  Cursor end;
  Pairs pairs = NextPairs(kMaxBatchRows, end);
  const int32_t limit = std::min(output_.BatchablePairs(*probe_, pairs),
                                 condition_input_.BatchablePairs(*probe_, pairs));
  if (limit < pairs.size()) pairs = NextPairs(limit, end);
  cursor_ = end;
  if (spec_.condition) pairs = ApplyCondition(pairs);
  if (pairs.size() == 0) return std::nullopt;
  if (build_matched_ != nullptr) {
    for (const uint32_t row : pairs.build_rows) {
      if (row != kNoRow) bits::Set(build_matched_, row);
    }
  }
  return output_.Gather(*probe_, pairs);
}

std::span<const uint32_t> PairEmitter::unvisited_build_rows() const {
  if (cursor_.visited == 0) return {};
  const uint32_t* bounds = table_.group_starts() + hits_.groups[cursor_.hit];
  return table_.grouped_rows().first(bounds[1]).subspan(bounds[0] + cursor_.visited);
}

}  // namespace colonnade::join
