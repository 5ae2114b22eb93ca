#include "operator/sort/sort.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "testing/batches.h"
#include "testing/fake_task.h"
#include "testing/plain_order.h"

namespace colonnade::testing {
namespace {

std::vector<Row> SortPlainly(const std::vector<Batch>& batches, const std::vector<SortKey>& keys,
                             int64_t limit) {
  struct Entry {
    const Batch* batch;
    int32_t row;
    Row cells;
  };
  std::vector<Entry> entries;
  for (const Batch& batch : batches) {
    int32_t row = 0;
    for (Row& cells : RowsOf(batch)) entries.push_back({&batch, row++, std::move(cells)});
  }
  std::ranges::stable_sort(entries, [&](const Entry& left, const Entry& right) {
    for (const SortKey& key : keys) {
      const bool left_is_null = !left.cells[key.column];
      if (left_is_null != !right.cells[key.column]) return left_is_null == key.nulls_first;
      if (left_is_null) continue;
      const int order = ComparePlainly(left.batch->columns[key.column], left.row,
                                       right.batch->columns[key.column], right.row);
      if (order != 0) return key.descending == (order > 0);
    }
    return false;
  });
  std::vector<Row> rows;
  for (Entry& entry : entries) {
    if (std::ssize(rows) < limit) rows.push_back(std::move(entry.cells));
  }
  return rows;
}

// Batch `index` has `row_count` rows of a scrambled key, the row's number and a padding string.
Batch NumberedBatch(int64_t index, int32_t row_count, size_t padding_bytes, MemoryPool& pool) {
  Batch batch{row_count,
              {Vector::Flat<int64_t>(row_count, pool), Vector::Flat<int64_t>(row_count, pool),
               Vector::Flat<StringView>(row_count, pool)}};
  batch.columns[2].heaps = {pool.AllocateZeroed(padding_bytes)};
  for (int32_t row = 0; row < row_count; ++row) {
    const int64_t number = index * row_count + row;
    batch.columns[0].data<int64_t>()[row] = number * 7919 % 1009;
    batch.columns[1].data<int64_t>()[row] = number;
    batch.columns[2].data<StringView>()[row] = {batch.columns[2].heaps[0].data(),
                                                static_cast<uint32_t>(padding_bytes)};
  }
  return batch;
}

OperatorPtr SortNumbered(FakeTask& task, int batch_count, int32_t row_count, size_t padding_bytes) {
  auto next = [=, &task, index = 0]() mutable -> std::optional<Batch> {
    if (index == batch_count) return std::nullopt;
    return NumberedBatch(index++, row_count, padding_bytes, task.pool());
  };
  const Type type{TypeKind::kInt64};
  return MakeSort(SourceOf(next), {type, type, {TypeKind::kString}}, {{0, type}}, kNoLimit,
                  task.NewOperatorContext());
}

void ExpectSortedStably(Operator& sort, int64_t row_count) {
  std::pair<int64_t, int64_t> last{-1, -1};
  while (const std::optional<Batch> batch = sort.Next()) {
    row_count -= batch->row_count;
    for (int32_t row = 0; row < batch->row_count; ++row) {
      const std::pair next{batch->columns[0].data<int64_t>()[row],
                           batch->columns[1].data<int64_t>()[row]};
      if (next <= last || next.first != next.second * 7919 % 1009) FAIL() << next.second;
      last = next;
    }
  }
  EXPECT_EQ(row_count, 0);
}

TEST(SortTest, MatchesAStableSortWhenSpilledAtRandom) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    FakeTask task;
    const Schema types = EveryType();
    Schema schema;
    std::vector<SortKey> keys;
    for (int column = 0, count = 1 + random() % 3; column < count; ++column) {
      schema.push_back(types[column == 0 ? seed % types.size() : random() % types.size()]);
      keys.push_back({column, schema.back(), random() % 2 == 0, random() % 2 == 0});
    }
    schema.push_back({TypeKind::kInt32});
    const RandomShape shape{.distinct_values = std::array{0u, 6u, 100u}[seed % 3]};
    std::vector<Batch> batches(random() % 9);
    for (Batch& batch : batches)
      batch = RandomBatch(schema, 1 + random() % 500, random, task.pool(), shape);
    const int64_t limit = random() % 2 == 0 ? kNoLimit : random() % 200;
    const uint64_t spill_odds = random() % 2 == 0 ? 2 : 1000;
    const auto spill_at_random = [&] {
      if (random() % spill_odds == 0) task.memory().Reclaim(INT64_MAX);
    };
    const auto spilling = [&](OperatorPtr source) {
      return SourceOf([&, source = std::shared_ptr(std::move(source))] {
        spill_at_random();
        return source->Next();
      });
    };
    const OperatorPtr sort = spilling(
        MakeSort(spilling(SourceOf(batches)), schema, keys, limit, task.NewOperatorContext()));
    ASSERT_EQ(Drain(*sort), SortPlainly(batches, keys, limit));
  }
}

TEST(SortTest, OrdersStringsThatShareLongPrefixes) {
  FakeTask task;
  std::vector<Cell> strings(900);
  for (int i = 0; i < 900; ++i)
    strings[i].emplace(std::string(i * 37 % 150, '\0') + std::string(i % 3, 'a' + i % 2));
  const std::vector<Batch> batches = {{900, {StringsOf(strings, task.pool())}}};
  const std::vector<SortKey> keys = {{0, {TypeKind::kString}}};
  const OperatorPtr sort =
      MakeSort(SourceOf(batches), {keys[0].type}, keys, kNoLimit, task.NewOperatorContext());
  EXPECT_EQ(Drain(*sort), SortPlainly(batches, keys, kNoLimit));
}

TEST(SortTest, FinishesUnderAnyLimit) {
  for (const int64_t limit_bytes : {3 * kMiB, 5 * kMiB, 9 * kMiB}) {
    FakeTask task;
    task.listener.limit_bytes = limit_bytes;
    ExpectSortedStably(*SortNumbered(task, 40, kMaxBatchRows, 30), 40 * kMaxBatchRows);
    EXPECT_GT(task.spilled_bytes, 0);
  }
}

TEST(SortTest, SurvivesARefusalOfEachRequest) {
  for (int64_t refused = 0, requests = 1; refused < requests; ++refused) {
    FakeTask task;
    task.listener.refused_request = refused;
    ExpectSortedStably(*SortNumbered(task, 16, kMaxBatchRows, 30), 16 * kMaxBatchRows);
    requests = task.listener.optional_requests;
  }
}

TEST(SortTest, MergesHugeRowsInSeveralPasses) {
  FakeTask task;
  task.listener.limit_bytes = 12 * kMiB;
  ExpectSortedStably(*SortNumbered(task, 100, 1, kMiB), 100);
  EXPECT_GT(task.spilled_bytes, 0);
}

TEST(SortTest, GivesItsMemoryBackWhileItIsRead) {
  FakeTask task;
  const OperatorPtr sort = SortNumbered(task, 16, kMaxBatchRows, 30);
  const int32_t first_rows = sort->Next().value_or(Batch()).row_count;
  task.memory().Reclaim(INT64_MAX);
  EXPECT_EQ(task.memory().used_bytes(), 0);
  ExpectSortedStably(*sort, 16 * kMaxBatchRows - first_rows);
}

TEST(SortTest, LeavesNothingBehindWhenTheDiskIsFull) {
  FakeTask task;
  task.listener.limit_bytes = 3 * kMiB;
  task.free_disk_bytes = 50 * kKiB;
  EXPECT_THROW(SortNumbered(task, 40, kMaxBatchRows, 30)->Next(), DiskFull);
}

TEST(LimitTest, ReturnsItsRangeAndPullsNoMore) {
  for (const int64_t offset : {0, 3, 10, 25, 40}) {
    for (const int64_t count : {0, 1, 10, 17, 100}) {
      FakeTask task;
      int64_t pulled = 0;
      const auto next = [&]() -> std::optional<Batch> {
        if (pulled == 3) return std::nullopt;
        return NumberedBatch(pulled++, 10, 0, task.pool());
      };
      const std::vector<Row> rows =
          Drain(*MakeLimit(SourceOf(next), offset, count, task.NewOperatorContext()));
      ASSERT_EQ(std::ssize(rows), std::clamp<int64_t>(30 - offset, 0, count));
      for (size_t row = 0; row < rows.size(); ++row) EXPECT_EQ(rows[row][1], ToText(offset + row));
      EXPECT_LE(pulled, (offset + count + 9) / 10);
    }
  }
}

}  // namespace
}  // namespace colonnade::testing
