// Where partitions and peer groups start in sorted rows, and the rankings that follow from that.
// Each class is given the batches of one stream in order, by one thread at a time.
#pragma once

#include <optional>
#include <vector>

#include "operator/sort/sort_key.h"
#include "operator/window/window_spec.h"

namespace colonnade {

struct Boundaries {
  Selection partition_starts;
  // Includes the starts of partitions.
  Selection peer_starts;
};

// Keys are equal as in a sort: nulls are, NaNs are, and the two zeros are.
class BoundaryFinder {
 public:
  BoundaryFinder(const Schema& input, const std::vector<int>& partition_keys,
                 const std::vector<int>& order_keys);

  Boundaries Next(const Batch& batch);

 private:
  void AddStarts(std::span<const SortKey> keys, const Batch& batch, Selection& starts) const;

  // The partition's, and then the order's.
  std::vector<int> columns_;
  // They number `columns_`.
  std::vector<SortKey> keys_;
  size_t partition_key_count_;
  // The `columns_` of the batch before.
  std::optional<Batch> previous_;
};

class Ranking {
 public:
  // kRowNumber, kRank or kDenseRank.
  explicit Ranking(WindowFunction function) : function_(function) {}

  // An int32_t for each row, from 1.
  Vector Next(const Boundaries& boundaries, MemoryPool& pool);

 private:
  WindowFunction function_;
  // Of the last row.
  int32_t row_number_ = 0;
  int32_t rank_ = 0;
};

}  // namespace colonnade
