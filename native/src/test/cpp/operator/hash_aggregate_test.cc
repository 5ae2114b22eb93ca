#include "operator/aggregate/hash_aggregate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "testing/batches.h"
#include "testing/fake_task.h"
#include "testing/plain_order.h"

namespace colonnade::testing {
namespace {

using enum AggregateFunction;

constexpr Type kLong{TypeKind::kInt64};
constexpr Type kDouble{TypeKind::kDouble};

OperatorPtr Aggregate(FakeTask& task, OperatorPtr input, const Grouping& grouping,
                      RepeatedGroups repeats = RepeatedGroups::kNever) {
  std::vector<int> columns(grouping.GroupSchema().size());
  std::iota(columns.begin(), columns.end(), 0);
  return MakeHashAggregate(std::move(input), grouping, columns, repeats, task.NewOperatorContext());
}

struct InputRow {
  const Batch* batch;
  int32_t row;
  Row cells;
};

Int128 ParseInteger(const std::string& text) {
  Int128 value = 0;
  for (const char digit : text) value = digit == '-' ? 0 : value * 10 + (digit - '0');
  return text[0] == '-' ? -value : value;
}

// The state of `call` over the rows of one group, computed row by row.
Row StateOf(const AggregateCall& call, const std::vector<InputRow>& rows) {
  if (call.arguments.empty()) return {ToText(rows.size())};
  const int column = call.arguments[0];
  const InputRow* kept = nullptr;
  int64_t count = 0;
  UInt128 number = call.function == kBitAnd ? -1 : 0;
  for (const InputRow& row : rows) {
    if (call.function == kFirst || call.function == kLast) {
      if (row.cells[call.arguments[1]] == "1" && (!kept || call.function == kLast)) kept = &row;
      continue;
    }
    const Cell& cell = row.cells[column];
    if (!cell) continue;
    ++count;
    if (call.function == kMin || call.function == kMax) {
      const int better = call.function == kMin ? -1 : 1;
      if (!kept || ComparePlainly(row.batch->columns[column], row.row, kept->batch->columns[column],
                                  kept->row) == better)
        kept = &row;
    } else if (call.function != kCount) {
      const UInt128 value = ParseInteger(*cell);
      number = call.function == kBitAnd   ? number & value
               : call.function == kBitOr  ? number | value
               : call.function == kBitXor ? number ^ value
                                          : number + value;
    }
  }
  const Cell value = kept ? kept->cells[column] : Cell();
  switch (call.function) {
    case kCount:
      return {ToText(count)};
    case kMin:
    case kMax:
      return {value};
    case kFirst:
    case kLast:
      return {value, ToText(kept != nullptr)};
    case kBoundedSum:
      return {ToText(number), ToText(count == 0)};
    case kUnboundedSum:
      return {ToText(number), ToText(count == 0), Cell()};
    default:
      return {count == 0 ? Cell() : ToText(static_cast<int64_t>(number))};
  }
}

std::vector<Row> AggregatePlainly(const std::vector<Batch>& batches, const Grouping& grouping) {
  std::map<Row, std::vector<InputRow>> groups;
  if (grouping.keys.empty()) groups[{}];
  for (const Batch& batch : batches) {
    int32_t row = 0;
    for (Row& cells : RowsOf(batch)) {
      Row key;
      for (const int column : grouping.keys) key.push_back(cells[column]);
      groups[key].push_back({&batch, row++, std::move(cells)});
    }
  }
  std::vector<Row> result;
  for (const auto& [key, rows] : groups) {
    result.push_back(key);
    for (const AggregateCall& call : grouping.calls)
      std::ranges::copy(StateOf(call, rows), std::back_inserter(result.back()));
  }
  return result;
}

TEST(HashAggregateTest, MatchesAMapWhenSpilledAtRandom) {
  const Schema types = EveryType();
  for (uint64_t seed = 0; seed < 90; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    FakeTask task;
    const Type any = types[seed % types.size()];
    const Type decimal{TypeKind::kDecimal, static_cast<uint8_t>(12 + random() % 3 * 6), 2};
    const Type total{TypeKind::kDecimal, 34, 2};
    const Schema values = {any, kLong, decimal, {TypeKind::kBoolean}};
    Grouping grouping{.calls = {{kCount, kLong, {}},
                                {kCount, kLong, {0}},
                                {kMin, any, {0}},
                                {kMax, any, {0}},
                                {kFirst, any, {0, 3}},
                                {kLast, any, {0, 3}},
                                {kSum, kLong, {1}},
                                {std::array{kBitAnd, kBitOr, kBitXor}[random() % 3], kLong, {1}},
                                {kBoundedSum, total, {2}},
                                {kUnboundedSum, total, {2}}}};
    for (uint64_t key = 0; key < seed % 3; ++key) {
      grouping.keys.push_back(values.size() + key);
      grouping.key_types.push_back(types[random() % types.size()]);
    }
    const RandomShape shape{.distinct_values = std::array{2u, 5u, 40u}[random() % 3]};
    std::vector<Batch> batches(random() % 6);
    for (Batch& batch : batches) {
      batch = RandomBatch(values, 1 + random() % 200, random, task.pool());
      for (const Type& type : grouping.key_types)
        batch.columns.push_back(RandomVector(type, batch.row_count, random, task.pool(), shape));
    }
    const uint64_t spill_odds = random() % 2 == 0 ? 2 : 1000;
    const auto spilling = [&](OperatorPtr source) {
      return SourceOf([&, source = std::shared_ptr(std::move(source))] {
        if (random() % spill_odds == 0) task.memory().Reclaim(INT64_MAX);
        return source->Next();
      });
    };
    const bool in_two_steps = random() % 2 == 0;
    OperatorPtr aggregate =
        spilling(Aggregate(task, spilling(SourceOf(batches)), grouping,
                           in_two_steps ? RepeatedGroups::kAllowed : RepeatedGroups::kNever));
    if (in_two_steps) aggregate = Aggregate(task, std::move(aggregate), grouping.Merging());
    std::vector<Row> rows = Drain(*aggregate);
    std::ranges::sort(rows);
    ASSERT_EQ(rows, AggregatePlainly(batches, grouping));
  }
}

// The rows of one column, each in a batch of its own or all in one.
template <typename T>
std::vector<Row> AggregateValues(const AggregateCall& call, const std::vector<T>& values,
                                 bool one_batch) {
  FakeTask task;
  std::vector<Batch> batches;
  batches.reserve(values.size());
  for (const T value : values) batches.push_back({1, {VectorOf<T>({value}, task.pool())}});
  if (one_batch) {
    batches = {{static_cast<int32_t>(values.size()),
                {VectorOf<T>({values.begin(), values.end()}, task.pool())}}};
  }
  return Drain(*Aggregate(task, SourceOf(batches), {.calls = {call}}));
}

TEST(HashAggregateTest, OnlyAnUnboundedSumRecoversFromOverflow) {
  const Int128 big = ParseInteger(std::string(38, '9'));
  const std::vector<Int128> wide = {big, big, big, big, -big, -big, -big, -1};
  const Type type{TypeKind::kDecimal, 38, 0};
  for (const bool one_batch : {false, true}) {
    EXPECT_EQ(AggregateValues({kBoundedSum, type, {0}}, wide, one_batch)[0], (Row{Cell(), "0"}));
    EXPECT_EQ(AggregateValues({kUnboundedSum, type, {0}}, wide, one_batch)[0],
              (Row{ToText(big - 1), "0", Cell()}));
    EXPECT_EQ(AggregateValues<int64_t>({kBoundedSum, kLong, {0}}, {INT64_MAX, 1, -5}, one_batch)[0],
              (Row{Cell(), "0"}));
    EXPECT_EQ(AggregateValues<int64_t>({kBoundedSum, kLong, {0}}, {INT64_MIN, 1, -1}, one_batch)[0],
              (Row{ToText(INT64_MIN), "0"}));
  }
  EXPECT_EQ(AggregateValues<int64_t>({kUnboundedSum, {TypeKind::kDecimal, 2, 0}, {0}}, {-99, -1},
                                     true)[0],
            (Row{Cell(), "0", std::string(23, '\xFF') + '\x9C'}));
}

TEST(HashAggregateTest, ReportsTheTwoLongsThatOverflow) {
  const AggregateCall call{kSum, kLong, {0}, false, [](int64_t sum, int64_t value) {
                             EXPECT_EQ(sum, INT64_MAX - 1);
                             EXPECT_EQ(value, 2);
                             throw std::overflow_error("long overflow");
                           }};
  for (const bool one_batch : {false, true}) {
    EXPECT_THROW(AggregateValues<int64_t>(call, {INT64_MAX - 2, 1, 2, -9}, one_batch),
                 std::overflow_error);
  }
}

TEST(HashAggregateTest, AddsDoublesInRowOrder) {
  FakeTask task;
  std::vector<double> values(100, 1);
  values[0] = 1e17;
  EXPECT_EQ(AggregateValues({kSum, kDouble, {0}}, values, true)[0],
            CellsOf(VectorOf<double>({1e17}, task.pool())));
  EXPECT_EQ(AggregateValues<double>({kMoments, kDouble, {0}}, {2, 4, 6}, true)[0],
            CellsOf(VectorOf<double>({3, 4, 8}, task.pool())));
}

// Counts the keys 0 to `key_count`, which come three times, a multiple of `stride` apart.
OperatorPtr CountKeys(FakeTask& task, int64_t key_count, int64_t stride,
                      RepeatedGroups repeats = RepeatedGroups::kNever) {
  auto next = [=, &task, row = int64_t{0}]() mutable -> std::optional<Batch> {
    if (row == 3 * key_count) return std::nullopt;
    Vector keys =
        Vector::Flat<int64_t>(std::min<int64_t>(kMaxBatchRows, 3 * key_count - row), task.pool());
    for (int64_t& key : std::span(keys.data<int64_t>(), keys.size))
      key = row++ % key_count * stride;
    return Batch{keys.size, {keys}};
  };
  return Aggregate(task, SourceOf(next), {{0}, {kLong}, {{kCount, kLong, {}}}}, repeats);
}

// Returns how many rows there were. `between_batches` runs after each batch.
int64_t ExpectEachKeyThrice(
    Operator& counts, int64_t key_count, int64_t stride,
    const std::function<void()>& between_batches = [] {}) {
  std::vector<int64_t> totals(key_count);
  int64_t row_count = 0;
  while (const std::optional<Batch> batch = counts.Next()) {
    const int64_t* keys = batch->columns[0].data<int64_t>();
    const int64_t* values = batch->columns[1].data<int64_t>();
    for (int32_t row = 0; row < batch->row_count; ++row) totals[keys[row] / stride] += values[row];
    row_count += batch->row_count;
    between_batches();
  }
  EXPECT_EQ(std::ranges::count(totals, 3), key_count);
  return row_count;
}

TEST(HashAggregateTest, FollowsKeysThatDrift) {
  FakeTask task;
  EXPECT_EQ(ExpectEachKeyThrice(*CountKeys(task, 30'000, 1), 30'000, 1), 30'000);
}

TEST(HashAggregateTest, PartitionsAgainUnderASmallLimit) {
  for (const int64_t limit_bytes : {2 * kMiB, 3 * kMiB, 6 * kMiB}) {
    FakeTask task;
    task.listener.limit_bytes = limit_bytes;
    task.listener.borrowable_bytes = 1 * kMiB;
    EXPECT_EQ(ExpectEachKeyThrice(*CountKeys(task, 400'000, 1001), 400'000, 1001), 400'000);
    EXPECT_GT(task.spilled_bytes, 0);
  }
}

TEST(HashAggregateTest, SurvivesARefusalOfEachRequest) {
  for (int64_t refused = 0, requests = 1; refused < requests; ++refused) {
    FakeTask task;
    task.listener.refused_request = refused;
    EXPECT_EQ(ExpectEachKeyThrice(*CountKeys(task, 90'000, 1001), 90'000, 1001), 90'000);
    requests = task.listener.optional_requests;
  }
}

TEST(HashAggregateTest, GivesItsMemoryBackWhileItIsRead) {
  FakeTask task;
  const int64_t row_count = ExpectEachKeyThrice(*CountKeys(task, 90'000, 1001), 90'000, 1001, [&] {
    task.memory().Reclaim(INT64_MAX);
    EXPECT_LT(task.memory().used_bytes(), kMiB + kMiB / 2);
  });
  EXPECT_EQ(row_count, 90'000);
  EXPECT_GT(task.spilled_bytes, 0);
}

TEST(HashAggregateTest, RepeatsGroupsRatherThanSpill) {
  FakeTask task;
  task.listener.limit_bytes = 4 * kMiB;
  ExpectEachKeyThrice(*CountKeys(task, 90'000, 1001, RepeatedGroups::kAllowed), 90'000, 1001);
  EXPECT_EQ(task.spilled_bytes, 0);
}

TEST(HashAggregateTest, GivesUpWhenGroupingDoesNotShrink) {
  FakeTask task;
  const OperatorPtr counts = CountKeys(task, 300'000, 1001, RepeatedGroups::kAllowed);
  EXPECT_EQ(ExpectEachKeyThrice(*counts, 300'000, 1001), 900'000);
}

TEST(HashAggregateTest, KeepsFewGroupsOfSortedKeys) {
  constexpr int64_t kKeys = 100 * kMaxBatchRows;
  FakeTask task;
  auto next = [&, row = int64_t{0}]() mutable -> std::optional<Batch> {
    if (row == 3 * kKeys) return std::nullopt;
    Vector keys = Vector::Flat<int64_t>(kMaxBatchRows, task.pool());
    for (int64_t& key : std::span(keys.data<int64_t>(), keys.size)) key = row++ / 3;
    return Batch{keys.size, {keys}};
  };
  const OperatorPtr counts = Aggregate(task, SourceOf(next), {{0}, {kLong}, {{kCount, kLong, {}}}},
                                       RepeatedGroups::kAllowed);
  EXPECT_LT(ExpectEachKeyThrice(*counts, kKeys, 1), kKeys + 100);
  EXPECT_LT(task.listener.peak_granted_bytes, 8 * kMiB);
}

TEST(HashAggregateTest, SpillsHugeKeysAndValues) {
  constexpr int kKeys = 30;
  constexpr Type kString{TypeKind::kString};
  FakeTask task;
  task.listener.limit_bytes = 24 * kMiB;
  auto next = [&, row = 0]() mutable -> std::optional<Batch> {
    if (row == 2 * kKeys) return std::nullopt;
    const std::string text = std::string(kMiB, 'x') + std::to_string(row++ % kKeys);
    return Batch{1, {StringsOf({text}, task.pool())}};
  };
  const OperatorPtr groups = Aggregate(
      task, SourceOf(next), {{0}, {kString}, {{kCount, kLong, {}}, {kMax, kString, {0}}}});
  int group_count = 0;
  while (const std::optional<Batch> batch = groups->Next()) {
    for (const Row& row : RowsOf(*batch)) EXPECT_TRUE(row[1] == "2" && row[2] == row[0]);
    group_count += batch->row_count;
  }
  EXPECT_EQ(group_count, kKeys);
  EXPECT_GT(task.spilled_bytes, 0);
}

TEST(HashAggregateTest, LeavesNothingBehindWhenTheDiskIsFull) {
  FakeTask task;
  task.listener.limit_bytes = 3 * kMiB;
  task.free_disk_bytes = 50 * kKiB;
  EXPECT_THROW(CountKeys(task, 400'000, 1001)->Next(), DiskFull);
}

}  // namespace
}  // namespace colonnade::testing
