#include "operator/sort/sort_key.h"

namespace colonnade {
namespace {

template <typename T>
int CompareValues(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return CompareValues(OrderWord(left), OrderWord(right));
  } else {
    const auto order = left <=> right;
    return (order > 0) - (order < 0);
  }
}

template <typename Row>
int Compare(std::span<const SortKey> keys, Row left, Row right) {
  for (const SortKey& key : keys) {
    const bool left_is_null = left.IsNull(key.column);
    if (left_is_null != right.IsNull(key.column)) return left_is_null == key.nulls_first ? -1 : 1;
    if (left_is_null) continue;
    const int order = VisitPhysical(key.type.physical(), [&]<typename T>(T) {
      return CompareValues(left.template At<T>(key.column), right.template At<T>(key.column));
    });
    if (order != 0) return key.descending ? -order : order;
  }
  return 0;
}

}  // namespace

int CompareRows(std::span<const SortKey> keys, StoredRow left, StoredRow right) {
  return Compare(keys, left, right);
}

int CompareRows(std::span<const SortKey> keys, BatchRow left, BatchRow right) {
  return Compare(keys, left, right);
}

Buffer OrderPrefixes(const SortKey& first_key, const Batch& batch, MemoryPool& pool) {
  const Vector& values = batch.columns[first_key.column];
  Buffer prefixes = pool.AllocateValues<uint64_t>(batch.row_count);
  auto* words = prefixes.as<uint64_t>();
  const uint64_t flip = first_key.descending ? ~uint64_t{0} : 0;
  VisitPhysical(values.physical, [&]<typename T>(T) {
    const ValueReader<T> reader = values.reader<T>();
    for (int32_t row = 0, count = batch.row_count; row < count; ++row)
      words[row] = OrderWord(reader[row]) ^ flip;
  });
  if (!values.validity) return prefixes;
  Selection nulls = Selection::All(batch.row_count);
  nulls.Subtract(values.validity_words());
  nulls.ForEach([&](int32_t row) { words[row] = first_key.nulls_first ? 0 : ~uint64_t{0}; });
  return prefixes;
}

}  // namespace colonnade
