#include <gtest/gtest.h>

#include "operator/join/join_case.h"
#include "operator/join/small_batch_merger.h"

namespace colonnade::join {
namespace {

using testing::FakeTask;

const Schema kLongKey = {{TypeKind::kInt64}};

bool OneInThree(int64_t left, int64_t right) { return (left * 7 + right * 5) % 3 == 0; }

// Every type, building either side, with and without a condition.
void ForEachVariant(JoinCase& join, const std::function<void()>& test,
                    bool (*condition)(int64_t, int64_t) = OneInThree) {
  for (const JoinType type : kJoinTypes) {
    for (int variant = 0; variant < 4 && !::testing::Test::HasFailure(); ++variant) {
      join.type = type;
      join.builds_left = variant % 2 == 0;
      join.condition = variant < 2 ? nullptr : condition;
      test();
    }
  }
}

void CheckEachVariant(JoinCase& join) {
  ForEachVariant(join, [&] {
    FakeTask task;
    join.Check(*join.NewJoin(task));
    EXPECT_EQ(task.spilled_bytes, 0);
  });
}

TEST(HashJoinTest, KeysOfEveryType) {
  std::vector<Schema> schemas = {{{TypeKind::kInt32}, {TypeKind::kInt64}},
                                 {{TypeKind::kString}, {TypeKind::kDecimal, 38, 6}}};
  for (const Type type : testing::EveryType()) schemas.push_back({type});
  for (size_t seed = 0; seed < schemas.size(); ++seed) {
    SCOPED_TRACE(seed);
    JoinCase join(schemas[seed], seed);
    const uint64_t distinct = schemas[seed].size() == 1 ? 60 : 8;
    join.AddRows(true, 100, 30, join.RandomKeys(distinct));
    join.AddRows(false, 80, 30, join.RandomKeys(distinct));
    CheckEachVariant(join);
  }
}

TEST(HashJoinTest, DenseAndSparseIntegers) {
  using Key = std::optional<int64_t>;
  const std::vector<std::function<Key(int32_t)>> shapes = {
      [](int32_t row) { return row; }, [](int32_t row) { return INT64_MAX - row * 3; },
      [](int32_t row) { return row % 5 == 0 ? Key() : INT64_MIN + row * 37 % 1201; },
      [](int32_t row) { return row % 7 == 0 ? Key() : row % 400 - 200; },
      [](int32_t row) { return int64_t{row} << 40; }};
  for (const auto& shape : shapes) {
    JoinCase join(kLongKey, 1);
    join.AddRows(true, 1100, 4096, join.KeysOf(shape));
    join.AddRows(false, 700, 4096, join.KeysOf([&](int32_t row) { return shape(row * 2); }));
    CheckEachVariant(join);
  }
}

TEST(HashJoinTest, EmptySides) {
  for (const bool left : {true, false}) {
    JoinCase join(kLongKey, 2);
    join.AddRows(left, 50, 20, join.RandomKeys(10));
    CheckEachVariant(join);
  }
}

TEST(HashJoinTest, EmptyBuildSideSkipsOnlyAnOptionalProbeSide) {
  for (const bool is_optional : {true, false}) {
    JoinCase join(kLongKey, 3);
    join.AddRows(true, 50, 20, join.RandomKeys(10));
    join.probe_is_optional = is_optional;
    int pulls = 0;
    join.before_pull = [&] { ++pulls; };
    FakeTask task;
    EXPECT_FALSE(join.NewJoin(task)->Next());
    EXPECT_EQ(pulls == 1, is_optional);
  }
}

TEST(HashJoinTest, OffersItsKeysToTheProbeInput) {
  for (const int shift : {0, 40}) {
    JoinCase join(kLongKey, 4);
    join.AddRows(true, 2000, 500, join.KeysOf([&](int64_t row) { return row << shift; }));
    join.AddRows(false, 20, 500, join.KeysOf([&](int64_t row) { return row * 100 << shift; }));
    FakeTask task;
    join.Check(*join.NewJoin(task));
    EXPECT_LT(join.pulled_probe_rows, 50);
  }
}

TEST(HashJoinTest, ProbeColumnsPassThroughWhenEveryRowMatchesOnce) {
  JoinCase join(kLongKey, 5);
  join.AddRows(true, 500, 500, join.KeysOf([](int32_t row) { return row % 10; }));
  join.AddRows(false, 10, 500, join.KeysOf([](int32_t row) { return row; }));
  FakeTask task;
  const Batch batch = join.NewJoin(task)->Next().value_or(Batch());
  ASSERT_EQ(batch.columns.size(), 4);
  EXPECT_EQ(batch.columns[0].values.data(), join.batches(true)[0].columns[0].values.data());
  EXPECT_EQ(batch.columns[3].encoding, Encoding::kDictionary);
}

TEST(HashJoinTest, NullAwareAntiJoin) {
  for (const int build_rows : {0, 1500}) {
    for (const bool null_in_build : {false, true}) {
      for (const int64_t limit : {int64_t{0}, 64 * kMiB}) {
        JoinCase join(kLongKey, 6);
        join.type = JoinType::kAnti;
        join.null_aware = true;
        const auto keys = [&](int32_t null_row, int step) {
          return join.KeysOf(
              [=](int32_t row) { return row == null_row ? std::optional<int64_t>() : row * step; });
        };
        join.AddRows(true, 500, 100, keys(3, 1));
        join.AddRows(false, build_rows, 100, keys(null_in_build ? 1400 : -1, 2));
        FakeTask task;
        task.listener.limit_bytes = limit;
        task.listener.borrowable_bytes = 8 * kMiB;
        join.Check(*join.NewJoin(task));
      }
    }
  }
}

TEST(HashJoinTest, OutputOfLongStringsIsBounded) {
  JoinCase join(kLongKey, 7);
  join.max_string_bytes = 40'000;
  join.AddRows(true, 25, 10, join.KeysOf([](int32_t) { return 1; }));
  join.AddRows(false, 25, 10, join.KeysOf([](int32_t) { return 1; }));
  join.type = JoinType::kFull;
  FakeTask task;
  join.Check(*join.NewJoin(task));
}

TEST(HashJoinTest, SemiJoinOfOneKeyDoesNotTestEveryPair) {
  constexpr int kRows = 10'000;
  JoinCase join(kLongKey, 8);
  join.AddRows(true, kRows, 4096, join.KeysOf([](int32_t) { return 1; }));
  join.AddRows(false, kRows, 4096, join.KeysOf([](int32_t) { return 1; }));
  join.type = JoinType::kSemi;
  for (const bool builds_left : {false, true}) {
    int64_t tests = 0;
    join.builds_left = builds_left;
    join.condition = [&](int64_t left, int64_t right) { return ++tests, left != right; };
    FakeTask task;
    join.Check(*join.NewJoin(task));
    EXPECT_LT(tests, 10 * kRows);
  }
}

TEST(HashJoinTest, SharedTableIsNeverSpilled) {
  JoinCase join(kLongKey, 9);
  join.AddRows(true, 2000, 300, join.RandomKeys(3000));
  join.AddRows(false, 2000, 300, join.RandomKeys(3000));
  FakeTask storage;
  JoinTable table(join.Spec().build, storage.pool());
  for (const Batch& batch : join.batches(false)) table.Append(batch);
  table.BuildIndex(true, storage);
  for (const JoinType type : {JoinType::kInner, JoinType::kLeft, JoinType::kAnti}) {
    join.type = type;
    FakeTask task;
    join.Check(*join.NewJoin(task, [&] { return &table; }),
               [&] { task.memory().Reclaim(INT64_MAX); });
    EXPECT_EQ(task.spilled_bytes, 0);
  }
}

TEST(HashJoinSpillTest, WithNoRoomToGrow) {
  JoinCase join({{TypeKind::kString}, {TypeKind::kInt8}}, 10);
  join.min_spill_bytes = 2 * kKiB;
  join.AddRows(true, 600, 15, join.RandomKeys(25));
  join.AddRows(false, 600, 15, join.RandomKeys(25));
  ForEachVariant(join, [&] {
    FakeTask task;
    task.listener.limit_bytes = 0;
    task.listener.borrowable_bytes = 4 * kMiB;
    join.Check(*join.NewJoin(task));
    EXPECT_GT(task.spilled_bytes, 0);
  });
}

// One key has more build rows than a batch of output, and than a table may hold.
void AddSkewedRows(JoinCase& join, bool heavy_left) {
  join.AddRows(heavy_left, 9000, 4096,
               join.KeysOf([](int32_t row) { return row % 50 == 0 ? row : -1; }));
  join.AddRows(!heavy_left, 120, 50,
               join.KeysOf([](int32_t row) { return row % 50 == 1 ? -1 : row * 25; }));
}

// Some rows match only in one part of the heavy key, and some in none.
bool InFewPlaces(int64_t left, int64_t right) {
  return std::min(left, right) != 51 && (left + right) / 1500 % 4 == std::min(left, right) % 4;
}

TEST(HashJoinSpillTest, OneKeyLargerThanMemory) {
  for (const bool left : {true, false}) {
    JoinCase join(kLongKey, 11);
    AddSkewedRows(join, left);
    const auto test = [&] {
      if (join.builds_left != left) return;
      FakeTask task;
      task.listener.limit_bytes = 0;
      task.listener.borrowable_bytes = 4 * kMiB;
      join.Check(*join.NewJoin(task));
      EXPECT_GT(task.spilled_bytes, 0);
    };
    ForEachVariant(join, test, InFewPlaces);
  }
}

TEST(HashJoinSpillTest, TakenAwayAtRandomPoints) {
  for (const bool left : {true, false}) {
    JoinCase join(kLongKey, 12);
    AddSkewedRows(join, left);
    int64_t spilled_bytes = 0;
    const auto test = [&] {
      if (join.builds_left != left) return;
      FakeTask task;
      const auto reclaim = [&](int one_in) {
        if (join.random()() % one_in == 0) task.memory().Reclaim(INT64_MAX);
      };
      join.before_pull = [&] { reclaim(20); };
      join.Check(*join.NewJoin(task), [&] { reclaim(2); });
      spilled_bytes += task.spilled_bytes;
    };
    ForEachVariant(join, test, InFewPlaces);
    EXPECT_GT(spilled_bytes, 0);
  }
}

TEST(HashJoinSpillTest, TakenAwayAfterEachBatchInTurn) {
  JoinCase join(kLongKey, 13);
  AddSkewedRows(join, false);
  join.type = JoinType::kFull;
  join.condition = InFewPlaces;
  for (int turn = 0, batches = 1; turn < batches; ++turn) {
    FakeTask task;
    batches = 0;
    join.Check(*join.NewJoin(task), [&] {
      if (batches++ == turn) {
        EXPECT_GT(task.memory().Reclaim(INT64_MAX), 0);
      }
    });
    if (task.spilled_bytes == 0 || turn > 12) break;
  }
}

TEST(HashJoinSpillTest, EachReservationRefusedInTurnUnderRandomLimits) {
  JoinCase join(kLongKey, 14);
  join.max_string_bytes = 600;
  join.AddRows(true, 300, 100, join.RandomKeys(9000));
  join.AddRows(false, 8000, 1000, join.RandomKeys(9000));
  join.type = JoinType::kFull;
  for (int64_t refused = 0, requests = 1; refused < requests; ++refused) {
    FakeTask task;
    task.listener.refused_request = refused;
    task.listener.limit_bytes = 3 * kMiB + join.random()() % (5 * kMiB);
    join.Check(*join.NewJoin(task));
    requests = task.listener.optional_requests;
  }
}

TEST(HashJoinSpillTest, OrderedJoinKeepsTheProbeOrder) {
  JoinCase join(kLongKey, 17);
  AddSkewedRows(join, false);
  join.AddRows(true, 100, 10, join.KeysOf([](int32_t row) { return row * 25; }));
  join.keeps_order = true;
  for (const JoinType type : {JoinType::kInner, JoinType::kLeft, JoinType::kExistence}) {
    for (const int turn : {0, 2}) {
      join.type = type;
      FakeTask task;
      int batches = 0;
      join.Check(*join.NewJoin(task), [&] {
        if (batches++ == turn) task.memory().Reclaim(INT64_MAX);
      });
      EXPECT_GT(task.spilled_bytes, 0);
    }
  }
}

TEST(HashJoinSpillTest, FullDiskFailsTheJoinForGood) {
  JoinCase join(kLongKey, 15);
  AddSkewedRows(join, false);
  FakeTask task;
  task.free_disk_bytes = 1000;
  const auto op = join.NewJoin(task);
  ASSERT_TRUE(op->Next());
  EXPECT_THROW(task.memory().Reclaim(INT64_MAX), testing::DiskFull);
  EXPECT_THROW(op->Next(), testing::DiskFull);
}

TEST(SmallBatchMergerTest, KeepsOrderAndGivesRowsBeforeAnError) {
  FakeTask task;
  std::mt19937_64 random(16);
  const Schema schema = testing::EveryType();
  std::vector<testing::Row> expected;
  int pulls = 0;
  OperatorPtr input = testing::SourceOf([&]() -> std::optional<Batch> {
    if (++pulls > 100) throw std::runtime_error("bad row");
    Batch batch = testing::RandomBatch(schema, pulls % 40 == 0 ? 200 : 3, random, task.pool());
    for (testing::Row& row : testing::RowsOf(batch)) expected.push_back(std::move(row));
    return batch;
  });
  SmallBatchMerger merger(std::move(input), schema, task.pool());
  std::vector<testing::Row> actual;
  int batches = 0;
  const auto drain = [&] {
    for (; const std::optional<Batch> batch = merger.Next(); ++batches) {
      for (testing::Row& row : testing::RowsOf(*batch)) actual.push_back(std::move(row));
    }
  };
  EXPECT_THROW(drain(), std::runtime_error);
  EXPECT_EQ(actual, expected);
  EXPECT_LT(batches, 15);
}

}  // namespace
}  // namespace colonnade::join
