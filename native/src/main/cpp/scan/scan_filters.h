#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "vector/row_filter.h"

namespace colonnade {

// A scan's filters, kept in the order that removes rows most cheaply. Which rows pass depends on
// the data alone, never on the timing that chooses the order.
class ScanFilters {
 public:
  explicit ScanFilters(std::vector<std::unique_ptr<RowFilter>> filters);

  void AddKeyFilter(int column, std::shared_ptr<const KeyFilter> filter);

  // Removes the rows of `batch` that fail. It calls `load` before it reads a column, and stops when
  // no row is left.
  void Apply(const Batch& batch, Selection& rows, const std::function<void(int column)>& load);

 private:
  struct Condition {
    std::unique_ptr<RowFilter> filter;
    // Over the timed batches, with recent ones weighing most.
    double nanos = 0;
    double removed_rows = 0;
  };

  struct KeyCondition {
    int column;
    std::shared_ptr<const KeyFilter> filter;
    // Since it was last judged.
    int64_t rows_in = 0;
    int64_t rows_out = 0;
    int32_t batches_to_rest = 0;
  };

  void ApplyConditions(const Batch& batch, Selection& rows, const std::function<void(int)>& load);

  std::vector<Condition> conditions_;
  std::vector<KeyCondition> key_conditions_;
  int64_t batch_count_ = 0;
};

}  // namespace colonnade
