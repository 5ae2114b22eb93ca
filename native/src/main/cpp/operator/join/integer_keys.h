// Sets of the integers in one column of a RowStore. They are immutable, so any thread may use them.
#pragma once

#include <cstdint>
#include <memory>
#include <numeric>

#include "simd/key_sets.h"
#include "vector/row_filter.h"
#include "vector/row_store.h"

namespace colonnade::join {

// Integers of 32 or 64 bits, which dates, timestamps and narrow decimals are too.
bool IsIntegerKey(Type type);

struct KeyRange {
  // Of the values that aren't null. With none, it is the range of a lone zero.
  static KeyRange Of(const RowStore& rows, int column);

  // Whether a bitmap of the range is about as small as a hash table of `row_count` keys, or else
  // small enough for the L2 cache.
  bool IsDense(int64_t row_count) const;

  int64_t min;
  int64_t max;
};

// Exactly the keys, as a bit for each value of a dense range.
class BitmapKeyFilter final : public KeyFilter {
 public:
  BitmapKeyFilter(const RowStore& rows, int column, KeyRange range, MemoryPool& pool);

  void Apply(const Vector& keys, Selection& rows) const override;

 private:
  friend class DenseKeyIndex;

  Buffer words_;
  simd::KeyBitmap bitmap_;
};

// The keys, and about one in a hundred other values.
class BloomKeyFilter final : public KeyFilter {
 public:
  BloomKeyFilter(const RowStore& rows, int column, MemoryPool& pool);

  void Apply(const Vector& keys, Selection& rows) const override;

 private:
  Buffer words_;
  simd::KeyBloom bloom_;
};

// Numbers the keys of a bitmap by counting the bits before each. It needs no hashing and no
// comparing, and keys that come in order touch memory in order.
class DenseKeyIndex {
 public:
  DenseKeyIndex(std::shared_ptr<const BitmapKeyFilter> keys, MemoryPool& pool);

  const KeyFilter& keys() const { return *keys_; }
  uint32_t size() const { return size_; }

  // Writes an id for each of `rows`, whose keys must be in the set.
  void Find(const Vector& keys, std::span<const uint32_t> rows, uint32_t* ids) const;

 private:
  std::shared_ptr<const BitmapKeyFilter> keys_;
  // For each 64 bits, how many keys come before them.
  Buffer ranks_;
  uint32_t size_ = 0;
};

// Calls `visit(first_row, batch)` with all the rows of some columns.
template <typename Visitor>
void ForEachBatchOf(const RowStore& rows, std::span<const int> columns, MemoryPool& pool,
                    Visitor visit) {
  std::array<uint32_t, kMaxBatchRows> indices;
  for (uint32_t first = 0; first < rows.row_count();) {
    std::span next(indices.data(), std::min<size_t>(kMaxBatchRows, rows.row_count() - first));
    std::iota(next.begin(), next.end(), first);
    Batch batch{.row_count = rows.BatchableRows(next)};
    for (const int column : columns)
      batch.columns.push_back(rows.Gather(column, next.first(batch.row_count), pool));
    visit(first, batch);
    first += batch.row_count;
  }
}

}  // namespace colonnade::join
