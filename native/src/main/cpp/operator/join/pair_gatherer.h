#pragma once

#include <span>
#include <vector>

#include "operator/join/join_spec.h"
#include "operator/join/join_table.h"

namespace colonnade::join {

// Rows of a probe batch, each beside a row of the table or kNoRow.
struct Pairs {
  int32_t size() const { return static_cast<int32_t>(probe_rows.size()); }

  Pairs Slice(int32_t first, int32_t count) const {
    return {probe_rows.subspan(first, count), build_rows.subspan(first, count)};
  }

  std::span<uint32_t> probe_rows;
  std::span<uint32_t> build_rows;
};

// Makes batches of some of a join's columns. One thread at a time.
class PairGatherer {
 public:
  // `columns` and `table` outlive it.
  PairGatherer(const std::vector<JoinColumn>& columns, const JoinTable& table, MemoryPool& pool);

  // How many of the leading pairs make a batch of the right size. At least one.
  int32_t BatchablePairs(const Batch& probe, const Pairs& pairs) const;

  // Probe columns aren't copied if each probe row comes once, in order.
  Batch Gather(const Batch& probe, const Pairs& pairs);

 private:
  Vector GatherBuildColumn(int column, std::span<const uint32_t> rows);

  const std::vector<JoinColumn>& columns_;
  const JoinTable& table_;
  MemoryPool& pool_;
  // For each string column of a small table, all its values. Made when first needed.
  std::vector<std::shared_ptr<const Vector>> dictionaries_;
};

// A boolean column of the bits.
Vector MatchedColumn(const Selection& matched, MemoryPool& pool);

// The output for those rows of one side that come out alone, if any do. `matched` are the rows of
// `batch` that had a match.
std::optional<Batch> LoneRowsOf(const JoinSpec& spec, JoinColumn::Source side, const Batch& batch,
                                const Selection& matched, MemoryPool& pool);

}  // namespace colonnade::join
