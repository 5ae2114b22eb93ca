#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "block/byte_cursor.h"

namespace colonnade::cache {

struct SegmentExtent {
  size_t size;
  size_t directory_offset;
  int32_t chunk_count;
};

// The segments of one cached partition that a query may need, one at a time.
class SegmentSource {
 public:
  virtual ~SegmentSource() = default;

  // The number of columns that a segment has, and the positions of those that the query reads.
  virtual int table_width() const = 0;
  virtual const std::vector<int>& columns() const = 0;

  // Lets go of the current segment, and moves to the next.
  virtual std::optional<SegmentExtent> Next() = 0;

  // A range inside the current segment: where it lies if that is native memory, or else in `copy`.
  virtual Bytes Read(size_t offset, size_t size, block::ByteBuilder& copy) = 0;
};

}  // namespace colonnade::cache
