#include "vector/batch.h"

#include <algorithm>
#include <bit>

namespace colonnade {

int32_t BatchRowsFor(const Schema& schema) {
  int64_t row_bytes = 1;
  for (const Type& type : schema) row_bytes += WidthInBytes(type.physical());
  return std::bit_floor(std::clamp<uint64_t>(kTargetBatchBytes / row_bytes, 64, kMaxBatchRows));
}

int64_t FlatBytes(const Batch& batch) {
  int64_t bytes = 0;
  for (const Vector& column : batch.columns) {
    bytes += int64_t{batch.row_count} * WidthInBytes(column.physical);
    if (column.string_heaps().empty()) continue;
    const ValueReader<StringView> strings = column.reader<StringView>();
    for (int32_t row = 0; row < batch.row_count; ++row)
      bytes += strings[row].is_inline() ? 0 : strings[row].size();
  }
  return bytes;
}

Batch Gather(const Batch& batch, std::span<const uint32_t> indices, MemoryPool& pool) {
  Batch result{.row_count = static_cast<int32_t>(indices.size())};
  result.columns.reserve(batch.columns.size());
  for (const Vector& column : batch.columns)
    result.columns.push_back(Gather(column, indices, pool));
  return result;
}

Batch Select(const Batch& batch, const Selection& rows, MemoryPool& pool) {
  const int32_t count = rows.Count();
  if (bits::Count(rows.words(), count) < count) return Gather(batch, RowIndices(rows).span(), pool);
  // A prefix needs no copy.
  Batch prefix = batch;
  prefix.row_count = count;
  for (Vector& column : prefix.columns) column.size = count;
  return prefix;
}

Batch ColumnsOf(const Batch& batch, std::span<const int> columns) {
  Batch result{.row_count = batch.row_count};
  for (const int column : columns) result.columns.push_back(batch.columns[column]);
  return result;
}

Schema ColumnsOf(const Schema& schema, std::span<const int> columns) {
  Schema result;
  for (const int column : columns) result.push_back(schema[column]);
  return result;
}

}  // namespace colonnade
