#pragma once

#include "operator/join/pair_gatherer.h"
#include "operator/operator.h"

namespace colonnade::join {

// Joins one probe batch at a time with a table, for inner and outer joins. Output is in the order
// of the probe rows, and a batch of it ends within a row only if that row fills it alone. One
// thread at a time.
class PairEmitter {
 public:
  // `build_matched` has a bit for each row of the table, or is null. With `pads_unmatched`, probe
  // rows with no match come out beside nulls. All the arguments outlive it.
  PairEmitter(const JoinSpec& spec, const JoinTable& table, uint64_t* build_matched,
              bool pads_unmatched, const OperatorContext& context);

  // `matched` are the rows that have matched in another table, and it adds to them. Both outlive
  // the work on the batch.
  void Start(const Batch& probe, Selection& matched);

  bool is_done() const { return cursor_.hit == hits_.count; }

  // Does some more of the batch, which may give no rows.
  std::optional<Batch> Step();

  // The rows before this one are finished. Only while it isn't done.
  int32_t next_probe_row() const { return hits_.rows[cursor_.hit]; }

  // If that row has been begun, the table's rows that it has yet to meet. Otherwise none.
  std::span<const uint32_t> unvisited_build_rows() const;

 private:
  struct Cursor {
    int32_t hit = 0;
    uint32_t visited = 0;
  };

  // Adds the rows to be padded to the hits, with kNoRow for a group.
  void AddMisses(const Selection& found);

  // The pairs from the cursor on, at most `limit`. `end` is set to the cursor past them.
  Pairs NextPairs(int32_t limit, Cursor& end);

  // Keeps the pairs that pass, and pads a row whose last pair has failed like all before it.
  Pairs ApplyCondition(const Pairs& pairs);

  const JoinSpec& spec_;
  const JoinTable& table_;
  uint64_t* build_matched_;
  bool pads_unmatched_;
  PairGatherer output_;
  PairGatherer condition_input_;
  const Batch* probe_ = nullptr;
  Selection* matched_ = nullptr;
  MemoryPool& pool_;
  KeyHits hits_;
  Cursor cursor_;
  std::array<uint32_t, kMaxBatchRows> probe_rows_;
  std::array<uint32_t, kMaxBatchRows> build_rows_;
};

}  // namespace colonnade::join
