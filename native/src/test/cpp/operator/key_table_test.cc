#include "operator/hash/key_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "testing/batches.h"
#include "testing/fake_task.h"

namespace colonnade::testing {
namespace {

Schema RandomKeys(std::mt19937_64& random) {
  const Schema types = EveryType();
  Schema schema(1 + random() % 2 * (random() % 4));
  for (Type& type : schema) type = types[random() % types.size()];
  return schema;
}

TEST(KeyTableTest, NumbersKeysLikeAMap) {
  for (uint64_t seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    FakeTask task;
    const Schema schema = RandomKeys(random);
    const NullKeys nulls = seed % 2 == 0 ? NullKeys::kEqual : NullKeys::kNeverMatch;
    const RandomShape shape{.distinct_values = schema.size() == 1 ? 700u : 6u};
    KeyTable table(schema, nulls, task.pool());
    std::map<Row, uint32_t> expected;
    std::vector<Row> keys;
    for (int round = 0; round < 4; ++round) {
      const Batch batch = RandomBatch(schema, 1 + random() % 300, random, task.pool(), shape);
      const std::vector<Row> rows = RowsOf(batch);
      const auto id_of = [&](const Row& row) {
        return expected.contains(row) ? expected[row] : KeyTable::kNoKey;
      };
      std::vector<uint32_t> ids(rows.size());
      table.Find(batch, ids.data(), task.pool());
      for (size_t row = 0; row < rows.size(); ++row) ASSERT_EQ(ids[row], id_of(rows[row]));
      table.FindOrInsert(batch, ids.data());
      for (size_t row = 0; row < rows.size(); ++row) {
        const bool is_key = nulls == NullKeys::kEqual || std::ranges::count(rows[row], Cell()) == 0;
        if (is_key && expected.emplace(rows[row], keys.size()).second) keys.push_back(rows[row]);
        ASSERT_EQ(ids[row], id_of(rows[row]));
      }
    }
    std::vector<uint32_t> ids(table.size());
    std::iota(ids.begin(), ids.end(), 0);
    table.DropIndex();
    EXPECT_EQ(RowsOf(table.Gather(ids, task.pool())), keys);
  }
}

TEST(KeyTableTest, GrowsWithinItsEstimate) {
  for (const size_t column_count : {1, 2}) {
    FakeTask task;
    MemoryPool& pool = task.memory().AddChild("table");
    KeyTable table(Schema(column_count, {TypeKind::kInt64}), NullKeys::kEqual, pool);
    std::vector<uint32_t> ids(kMaxBatchRows);
    std::vector<uint32_t> expected(kMaxBatchRows);
    for (int round = 0; round < 40; ++round) {
      const int64_t first = round % 20 * kMaxBatchRows;
      Vector values = Vector::Flat<int64_t>(kMaxBatchRows, task.pool());
      std::iota(values.data<int64_t>(), values.data<int64_t>() + kMaxBatchRows, first);
      const Batch keys{kMaxBatchRows, std::vector(column_count, values)};
      const int64_t most_bytes = pool.used_bytes() + table.BytesToGrow(keys);
      table.FindOrInsert(keys, ids.data());
      EXPECT_LE(pool.used_bytes(), most_bytes);
      std::iota(expected.begin(), expected.end(), first);
      ASSERT_EQ(ids, expected);
    }
  }
}

TEST(KeyTableTest, HashesIgnoreEncodingsAndFollowTheSeed) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    std::mt19937_64 random(seed);
    FakeTask task;
    const Schema schema = RandomKeys(random);
    std::map<Row, uint64_t> seen;
    for (int round = 0; round < 6; ++round) {
      const Batch batch = RandomBatch(schema, 50, random, task.pool(), {.distinct_values = 4});
      const Buffer hashes = HashKeys(schema, batch, 0, task.pool());
      const Buffer others = HashKeys(schema, batch, 1, task.pool());
      const std::vector<Row> rows = RowsOf(batch);
      for (size_t row = 0; row < rows.size(); ++row) {
        const uint64_t hash = hashes.as<uint64_t>()[row];
        ASSERT_EQ(seen.emplace(rows[row], hash).first->second, hash);
        ASSERT_NE(others.as<uint64_t>()[row], hash);
      }
    }
  }
}

}  // namespace
}  // namespace colonnade::testing
