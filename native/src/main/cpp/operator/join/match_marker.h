#pragma once

#include "operator/join/pair_gatherer.h"
#include "operator/operator.h"

namespace colonnade::join {

// Finds which rows have a match, for semi, anti and existence joins. One match settles a row, so
// its other pairs are skipped, and a key with many rows on both sides needn't cost their product.
// One thread at a time.
class MatchMarker {
 public:
  // `build_matched` has a bit for each row of the table, if build rows are what comes out. All the
  // arguments outlive it.
  MatchMarker(const JoinSpec& spec, const JoinTable& table, uint64_t* build_matched,
              const OperatorContext& context);

  // Adds to `probe_matched` or to the build side's bits, whichever side comes out.
  void Mark(const Batch& probe, Selection& probe_matched);

 private:
  void MarkProbeRows(const Batch& probe, Selection& matched);
  void MarkBuildRows(const Batch& probe);
  void MarkWholeGroups();

  // The group's rows that have no match yet. It forgets the others.
  std::span<const uint32_t> UnmatchedRowsOf(uint32_t group);

  // Tests the pair now or at the next Flush.
  void Add(const Batch& probe, uint32_t probe_row, uint32_t build_row) {
    probe_rows_[pair_count_] = probe_row;
    build_rows_[pair_count_] = build_row;
    if (++pair_count_ == kMaxBatchRows) Flush(probe);
  }
  void Flush(const Batch& probe);

  const JoinSpec& spec_;
  const JoinTable& table_;
  uint64_t* build_matched_;
  OperatorContext context_;
  PairGatherer condition_input_;
  // The table's grouped rows, less those that have matched. kNoRow ends a group early.
  PoolVector<uint32_t> unmatched_rows_;
  KeyHits hits_;
  Selection passed_probe_rows_ = Selection::None(0);
  int32_t pair_count_ = 0;
  std::array<uint32_t, kMaxBatchRows> probe_rows_;
  std::array<uint32_t, kMaxBatchRows> build_rows_;
};

}  // namespace colonnade::join
