// Spark's order of rows: NaN is above all else, the two zeros are equal, and strings go by bytes.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "vector/batch.h"
#include "vector/row_store.h"

namespace colonnade {

struct SortKey {
  int column;
  Type type;
  bool descending = false;
  bool nulls_first = true;
};

// The bytes of a string that one word holds. Its last byte says how many of them there are, and is
// one more than this if the string goes on.
inline constexpr uint32_t kStringBytesPerWord = 7;

// A word whose unsigned order is that of the bytes from `offset`, as far as it holds them.
inline uint64_t OrderWord(const StringView& string, uint32_t offset = 0) {
  const uint32_t left = string.size() - offset;
  uint64_t word = 0;
  if (left > kStringBytesPerWord) {
    word = LoadUnaligned<uint64_t>(string.data() + offset);
  } else if (string.is_inline()) {
    word = (UInt128{string.tail()} << 64 | string.head()) >> 32 >> 8 * offset;
  } else if (left > 0) {
    word = LoadUnaligned<uint64_t>(string.data() + string.size() - 8) >> 8 * (8 - left);
  }
  return (__builtin_bswap64(word) & ~uint64_t{0xFF}) | std::min(left, kStringBytesPerWord + 1);
}

// A word whose unsigned order is that of the numbers. Only decimals beyond 64 bits share one: the
// lowest or the highest.
template <typename T>
uint64_t OrderWord(T value) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return ~uint64_t{0};
    const auto word = std::bit_cast<uint64_t>(double{value} + 0.0);
    return (word & kSign) != 0 ? ~word : word | kSign;
  } else if constexpr (sizeof(T) > 8) {
    return static_cast<uint64_t>(std::clamp<T>(value, INT64_MIN, INT64_MAX)) ^ kSign;
  } else {
    return static_cast<uint64_t>(int64_t{value}) ^ kSign;
  }
}

struct StoredRow {
  bool IsNull(int column) const { return store.IsNull(column, row); }

  template <typename T>
  T At(int column) const {
    return store.At<T>(column, row);
  }

  const RowStore& store;
  uint32_t row;
};

struct BatchRow {
  bool IsNull(int column) const { return batch.columns[column].IsNull(row); }

  template <typename T>
  T At(int column) const {
    const Vector& values = batch.columns[column];
    if constexpr (std::is_same_v<T, Int128>) {
      if (values.physical == Physical::kInt64) return values.data<int64_t>()[row];
    }
    return values.reader<T>()[row];
  }

  const Batch& batch;
  int32_t row;
};

// Negative if `left` comes first, and zero for a tie.
int CompareRows(std::span<const SortKey> keys, StoredRow left, StoredRow right);
int CompareRows(std::span<const SortKey> keys, BatchRow left, BatchRow right);

// A uint64_t for each row. A row with a lower one comes first, and equal ones decide nothing.
Buffer OrderPrefixes(const SortKey& first_key, const Batch& batch, MemoryPool& pool);

}  // namespace colonnade
