// Conditions that a source applies itself, so that it can skip decoding the rows that fail them.
// Neither kind ever raises an error for a row, so they may run in any order.
#pragma once

#include <span>

#include "vector/batch.h"

namespace colonnade {

// Part of the query's own filter. The source must apply it.
class RowFilter {
 public:
  virtual ~RowFilter() = default;

  // The columns of the source's output that Apply reads.
  virtual std::span<const int> columns() const = 0;

  // Removes the rows that fail. Other columns of `batch` may be empty vectors. Unselected rows may
  // hold anything that a null slot may.
  virtual void Apply(const Batch& batch, Selection& rows) = 0;
};

// A summary of a join's build keys. It only saves work, so the source may stop applying it.
class KeyFilter {
 public:
  virtual ~KeyFilter() = default;

  // Removes rows whose key can't match, nulls among them. Several threads may call it at once.
  virtual void Apply(const Vector& keys, Selection& rows) const = 0;
};

}  // namespace colonnade
