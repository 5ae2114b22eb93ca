#pragma once

#include <vector>

#include "host/task_services.h"
#include "vector/batch.h"

namespace colonnade::cache {

// The bytes of a segment, wherever they are.
class SegmentBytes {
 public:
  explicit SegmentBytes(size_t size) : size_(size) {}
  virtual ~SegmentBytes() = default;

  // Valid until the next call. Throws CorruptDataError for a range that passes the end.
  Bytes Read(size_t offset, size_t size);

 private:
  virtual Bytes ReadWithinBounds(size_t offset, size_t size) = 0;

  size_t size_;
};

class InPlaceBytes final : public SegmentBytes {
 public:
  explicit InPlaceBytes(Bytes bytes) : SegmentBytes(bytes.size()), bytes_(bytes) {}

 private:
  Bytes ReadWithinBounds(size_t offset, size_t size) override {
    return bytes_.subspan(offset, size);
  }

  Bytes bytes_;
};

// Decodes some columns of a table's segments, and touches no byte of the others. One thread at a
// time.
class SegmentReader {
 public:
  SegmentReader(Schema table, std::vector<int> columns, TaskServices& task);

  // The batch doesn't point into the segment, so it may outlive an eviction.
  Batch Decode(SegmentBytes& segment, size_t directory_offset, int32_t chunk);

  MemoryPool& pool() const { return pool_; }

 private:
  Schema table_;
  std::vector<int> columns_;
  TaskServices& task_;
  MemoryPool& pool_;
  // One chunk's row count, the offset of each column, and that of its end.
  std::vector<uint32_t> entry_;
};

}  // namespace colonnade::cache
