#include "scan/batch_shaper.h"

#include <algorithm>
#include <cstring>

namespace colonnade {
namespace {

// A piece with this share of a full batch isn't worth copying.
constexpr int32_t kSmallPieceDivisor = 4;

// What even a piece of one row has room for, which limits how many are held.
constexpr int32_t kMinAllocatedRows = 64;

bool HaveSameForm(const Batch& left, const Batch& right) {
  return std::ranges::equal(left.columns, right.columns, [](const Vector& a, const Vector& b) {
    return a.physical == b.physical && a.dictionary == b.dictionary;
  });
}

Vector Concatenate(const std::vector<Batch>& pieces, size_t column, int32_t size,
                   MemoryPool& pool) {
  const Vector& first = pieces[0].columns[column];
  Vector result = first.dictionary ? Vector::Dictionary(first.dictionary,
                                                        pool.AllocateValues<uint32_t>(size), size)
                                   : Vector::Flat(first.physical, size, pool);
  const size_t width = first.dictionary ? sizeof(uint32_t) : WidthInBytes(first.physical);
  int32_t row = 0;
  for (const Batch& piece : pieces) {
    const Vector& part = piece.columns[column];
    std::memcpy(result.values.data() + row * width, part.values.data(), part.size * width);
    result.heaps.insert(result.heaps.end(), part.heaps.begin(), part.heaps.end());
    for (int32_t i = 0; part.validity && i < part.size; ++i) {
      if (part.IsNull(i)) result.SetNull(row + i, pool);
    }
    row += part.size;
  }
  return result;
}

int64_t StringBytes(const Batch& batch) {
  int64_t bytes = FlatBytes(batch);
  for (const Vector& column : batch.columns)
    bytes -= int64_t{batch.row_count} * WidthInBytes(column.physical);
  return bytes;
}

Batch Slice(const Batch& batch, int32_t begin, int32_t end, MemoryPool& pool) {
  return Select(batch, Selection::Range(batch.row_count, begin, end), pool);
}

}  // namespace

void BatchShaper::Add(Batch piece, int64_t max_string_bytes) {
  const bool is_small = piece.row_count * kSmallPieceDivisor < max_rows_;
  const int64_t string_bytes =
      max_string_bytes > kTargetBatchBytes || is_small ? StringBytes(piece) : max_string_bytes;
  if (string_bytes <= kTargetBatchBytes || piece.row_count == 1)
    return AddBounded(std::move(piece), string_bytes);
  const int32_t middle = piece.row_count / 2;
  Add(Slice(piece, 0, middle, pool_), string_bytes);
  Add(Slice(piece, middle, piece.row_count, pool_), string_bytes);
}

void BatchShaper::AddBounded(Batch piece, int64_t string_bytes) {
  if (piece.row_count * kSmallPieceDivisor >= max_rows_ ||
      string_bytes * kSmallPieceDivisor >= kTargetBatchBytes) {
    Flush();
    ready_.push_back(std::move(piece));
    return;
  }
  if (!held_.empty() && !HaveSameForm(held_.back(), piece)) Flush();
  // A few rows mustn't keep a whole page alive.
  for (Vector& column : piece.columns) {
    if (!column.heaps.empty()) CopyStringsToOwnHeap(column, pool_);
  }
  held_rows_ += piece.row_count;
  held_string_bytes_ += string_bytes;
  held_.push_back(std::move(piece));
  if (held_rows_ * 2 >= max_rows_ || held_string_bytes_ * 2 >= kTargetBatchBytes ||
      std::ssize(held_) * kMinAllocatedRows >= max_rows_) {
    Flush();
  }
}

void BatchShaper::Flush() {
  if (held_.size() == 1) {
    ready_.push_back(std::move(held_[0]));
  } else if (!held_.empty()) {
    Batch joined{.row_count = held_rows_};
    for (size_t column = 0; column < held_[0].columns.size(); ++column)
      joined.columns.push_back(Concatenate(held_, column, held_rows_, pool_));
    ready_.push_back(std::move(joined));
  }
  held_.clear();
  held_rows_ = 0;
  held_string_bytes_ = 0;
}

std::optional<Batch> BatchShaper::TakeReady() {
  if (ready_.empty()) return std::nullopt;
  Batch batch = std::move(ready_.front());
  ready_.pop_front();
  return batch;
}

}  // namespace colonnade
