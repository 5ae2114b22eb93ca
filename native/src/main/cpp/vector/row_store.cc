#include "vector/row_store.h"

#include <algorithm>
#include <numeric>

#include "common/error.h"

namespace colonnade {

RowStore::RowStore(Schema schema, MemoryPool& pool)
    : schema_(std::move(schema)),
      pool_(&pool),
      chunk_shift_(std::countr_zero<uint32_t>(BatchRowsFor(schema_))),
      chunk_mask_((1u << chunk_shift_) - 1),
      columns_(schema_.size()),
      strings_(pool) {}

int64_t RowStore::BytesToAppend(const Batch& batch) const {
  int64_t chunk_bytes = 0;
  for (const Type& type : schema_)
    chunk_bytes += int64_t{WidthInBytes(type.physical())} << chunk_shift_;
  return FlatBytes(batch) + chunk_bytes;
}

template <typename T>
void RowStore::AppendToChunk(Column& column, const Vector& values, int32_t first, int32_t count) {
  const uint32_t chunk_rows = chunk_mask_ + 1;
  const uint32_t offset = row_count_ & chunk_mask_;
  if (offset == 0) {
    // A chunk is read value by value, so it may use its padding and stay in a round block size.
    column.chunks.push_back(pool_->Allocate(chunk_rows * sizeof(T) - kBufferPadding));
    column.validity.emplace_back();
  }
  T* out = column.chunks.back().as<T>() + offset;
  if constexpr (std::is_same_v<T, StringView>) {
    const ValueReader<StringView> strings = values.reader<StringView>();
    for (int32_t i = 0; i < count; ++i) {
      out[i] = values.IsNull(first + i) ? StringView() : strings_.Copy(strings[first + i]);
      column.longest_string = std::max(column.longest_string, out[i].size());
    }
  } else if (values.physical == PhysicalOf<T>()) {
    std::copy_n(values.data<T>() + first, count, out);
    column.narrow = false;
  } else {
    std::copy_n(values.data<int64_t>() + first, count, out);
  }
  if (!values.validity) return;
  Buffer& validity = column.validity.back();
  if (!validity) validity = AllocateBits(chunk_rows, true, *pool_);
  for (int32_t i = 0; i < count; ++i)
    bits::Assign(validity.as<uint64_t>(), offset + i, !values.IsNull(first + i));
  column.has_nulls = true;
}

void RowStore::Append(const Batch& batch) {
  COLONNADE_CHECK(row_count_ < kNoRow - batch.row_count, "a store holds under 2^32 rows");
  for (int32_t first = 0; first < batch.row_count;) {
    const int32_t count =
        std::min<int32_t>(batch.row_count - first, chunk_mask_ + 1 - (row_count_ & chunk_mask_));
    for (size_t column = 0; column < columns_.size(); ++column) {
      VisitPhysical(schema_[column].physical(), [&]<typename T>(T) {
        AppendToChunk<T>(columns_[column], batch.columns[column], first, count);
      });
    }
    first += count;
    row_count_ += count;
  }
}

int32_t RowStore::BatchableRows(std::span<const uint32_t> rows) const {
  const int32_t count = std::min<size_t>(rows.size(), chunk_mask_ + 1);
  int64_t longest_row = 0;
  for (const Column& column : columns_) longest_row += column.longest_string;
  if (longest_row * count <= 2 * kTargetBatchBytes) return count;
  int64_t bytes = 0;
  for (int32_t i = 0; i < count; ++i) {
    if (bytes >= kTargetBatchBytes) return i;
    for (size_t column = 0; rows[i] != kNoRow && column < columns_.size(); ++column) {
      if (columns_[column].longest_string > 0) bytes += At<StringView>(column, rows[i]).size();
    }
  }
  return count;
}

template <typename Stored, typename Out>
Vector RowStore::GatherAs(int column, std::span<const uint32_t> rows, MemoryPool& pool) const {
  const auto count = static_cast<int32_t>(rows.size());
  Vector result = Vector::Flat<Out>(count, pool);
  Out* __restrict out = result.data<Out>();
  const Buffer* chunks = columns_[column].chunks.data();
  const int shift = chunk_shift_;
  const uint32_t mask = chunk_mask_;
  bool has_nulls = columns_[column].has_nulls;
  for (int32_t i = 0; i < count; ++i) {
    const uint32_t row = rows[i];
    if (row == kNoRow) [[unlikely]] {
      out[i] = Out();
      has_nulls = true;
    } else {
      out[i] = static_cast<Out>(chunks[row >> shift].as<Stored>()[row & mask]);
    }
  }
  if (has_nulls) {
    result.validity = pool.Allocate(bits::WordCount(count) * 8);
    bits::Generate(result.validity.as<uint64_t>(), count,
                   [&](int32_t i) { return rows[i] != kNoRow && !IsNull(column, rows[i]); });
  }
  return result;
}

Vector RowStore::Gather(int column, std::span<const uint32_t> rows, MemoryPool& pool) const {
  if (schema_[column].is_wide_decimal() && columns_[column].narrow)
    return GatherAs<Int128, int64_t>(column, rows, pool);
  Vector result = VisitPhysical(schema_[column].physical(),
                                [&]<typename T>(T) { return GatherAs<T, T>(column, rows, pool); });
  if (columns_[column].longest_string > StringView::kInlineBytes)
    CopyStringsToOwnHeap(result, pool);
  return result;
}

Batch RowStore::Gather(std::span<const uint32_t> rows, MemoryPool& pool) const {
  Batch batch{.row_count = static_cast<int32_t>(rows.size())};
  batch.columns.reserve(columns_.size());
  for (size_t column = 0; column < columns_.size(); ++column)
    batch.columns.push_back(Gather(column, rows, pool));
  return batch;
}

Batch RowStore::Read(uint32_t first, MemoryPool& pool) const {
  std::array<uint32_t, kMaxBatchRows> storage;
  const std::span rows(storage.data(), std::min<uint32_t>(kMaxBatchRows, row_count_ - first));
  std::iota(rows.begin(), rows.end(), first);
  return Gather(rows.first(BatchableRows(rows)), pool);
}

}  // namespace colonnade
