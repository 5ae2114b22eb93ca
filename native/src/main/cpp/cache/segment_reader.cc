#include "cache/segment_reader.h"

#include <cstring>

#include "cache/column_codec.h"
#include "common/error.h"

namespace colonnade::cache {

Bytes SegmentBytes::Read(size_t offset, size_t size) {
  COLONNADE_CHECK_DATA(offset <= size_ && size <= size_ - offset,
                       "a cached segment is shorter than its contents");
  return ReadWithinBounds(offset, size);
}

SegmentReader::SegmentReader(Schema table, std::vector<int> columns, TaskServices& task)
    : table_(std::move(table)),
      columns_(std::move(columns)),
      task_(task),
      pool_(task.memory().AddChild("cache reader")),
      entry_(table_.size() + 2) {
  for (const int column : columns_)
    COLONNADE_CHECK(column >= 0 && column < std::ssize(table_), "a column is in its table");
}

Batch SegmentReader::Decode(SegmentBytes& segment, size_t directory_offset, int32_t chunk) {
  task_.CheckCancelled();
  const size_t entry_bytes = entry_.size() * sizeof(uint32_t);
  std::memcpy(entry_.data(),
              segment.Read(directory_offset + chunk * entry_bytes, entry_bytes).data(),
              entry_bytes);
  COLONNADE_CHECK_DATA(entry_[0] >= 1 && entry_[0] <= kMaxBatchRows,
                       "a cached chunk has a wrong row count");
  Batch batch{.row_count = static_cast<int32_t>(entry_[0])};
  batch.columns.reserve(columns_.size());
  for (const int column : columns_) {
    const size_t start = entry_[column + 1];
    const Bytes encoded = segment.Read(start, entry_[column + 2] - start);
    batch.columns.push_back(
        DecodeColumn(table_[column], batch.row_count, encoded, task_.codecs(), pool_));
  }
  return batch;
}

}  // namespace colonnade::cache
