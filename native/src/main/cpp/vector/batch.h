#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vector/selection.h"
#include "vector/vector.h"

namespace colonnade {

// A producer ends a batch when its values, or else its strings, reach this. One row may exceed it.
inline constexpr int64_t kTargetBatchBytes = 1 * kMiB;

// From 1 to kMaxBatchRows rows, all of them live, in flat and dictionary columns. There may be no
// columns. Copies share their buffers.
struct Batch {
  int32_t row_count = 0;
  std::vector<Vector> columns;
};

// A stream of batches that runs on the thread that pulls it. It isn't pulled again after it has
// ended or thrown.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  virtual std::optional<Batch> Next() = 0;
};

// The rows that a batch of `schema` should have at most: a power of two, and at least 64.
int32_t BatchRowsFor(const Schema& schema);

// What holding a copy of the rows would take, whatever they share now.
int64_t FlatBytes(const Batch& batch);

Batch Gather(const Batch& batch, std::span<const uint32_t> indices, MemoryPool& pool);

// The selected rows, of which there is at least one.
Batch Select(const Batch& batch, const Selection& rows, MemoryPool& pool);

// The given columns, in that order.
Batch ColumnsOf(const Batch& batch, std::span<const int> columns);
Schema ColumnsOf(const Schema& schema, std::span<const int> columns);

}  // namespace colonnade
