#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "shuffle/partitioner.h"
#include "testing/batches.h"
#include "testing/fake_task.h"

namespace colonnade::shuffle {
namespace {

int CompareValues(const Vector& column, uint32_t left, uint32_t right) {
  return VisitPhysical(column.physical, [&]<typename T>(T) {
    const T& a = column.reader<T>()[left];
    const T& b = column.reader<T>()[right];
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return int{std::isnan(a)} - int{std::isnan(b)};
    }
    return int{b < a} - int{a < b};
  });
}

bool SortsBefore(const Batch& batch, std::span<const RangeKey> keys, uint32_t left,
                 uint32_t right) {
  for (const RangeKey& key : keys) {
    const Vector& column = batch.columns[key.column];
    if (column.IsNull(left) != column.IsNull(right)) return column.IsNull(left) == key.nulls_first;
    const int order = column.IsNull(left) ? 0 : CompareValues(column, left, right);
    if (order != 0) return (order < 0) != key.descending;
  }
  return false;
}

TEST(RangePartitionerTest, ARowsPartitionIsTheNumberOfBoundsBeforeIt) {
  testing::FakeTask task;
  std::mt19937_64 random(13);
  const Schema schema = testing::EveryType();
  for (int round = 0; round < 150; ++round) {
    const Batch batch = testing::RandomBatch(schema, 100, random, task.pool(),
                                             {.distinct_values = random() % 3 * 5});
    std::vector<RangeKey> keys(1 + random() % 3);
    std::vector<int> columns;
    for (RangeKey& key : keys) {
      key = {static_cast<int>(random() % schema.size()), random() % 2 == 0, random() % 2 == 0};
      columns.push_back(key.column);
    }
    std::vector<uint32_t> bounds(1 + random() % 30);
    std::iota(bounds.begin(), bounds.end(), 0);
    std::ranges::sort(bounds,
                      [&](uint32_t a, uint32_t b) { return SortsBefore(batch, keys, a, b); });

    std::array<int32_t, 128> partitions;
    MakeRangePartitioner(schema, keys, {Gather(ColumnsOf(batch, columns), bounds, task.pool())},
                         task.pool())
        ->Assign(batch, partitions.data());
    for (int32_t row = 0; row < batch.row_count; ++row) {
      const auto is_before = [&](uint32_t bound) { return SortsBefore(batch, keys, bound, row); };
      ASSERT_EQ(partitions[row], std::ranges::count_if(bounds, is_before)) << round;
    }
  }
}

}  // namespace
}  // namespace colonnade::shuffle
