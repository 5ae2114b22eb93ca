#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "cache/cache_scan.h"
#include "cache/segment_writer.h"
#include "testing/batches.h"
#include "testing/fake_task.h"
#include "vector/unsafe_rows.h"

namespace colonnade::cache {
namespace {

using testing::Cell;
using testing::Row;

constexpr Type kString{TypeKind::kString};

class OneSegment final : public SegmentSource {
 public:
  OneSegment(EncodedSegment segment, int table_width, std::vector<int> columns)
      : segment_(segment), table_width_(table_width), columns_(std::move(columns)) {}

  int table_width() const override { return table_width_; }
  const std::vector<int>& columns() const override { return columns_; }

  std::optional<SegmentExtent> Next() override {
    if (std::exchange(started_, true)) return std::nullopt;
    return SegmentExtent{segment_.bytes.size(), static_cast<size_t>(segment_.directory_offset),
                         segment_.chunk_count};
  }

  Bytes Read(size_t offset, size_t size, block::ByteBuilder&) override {
    return segment_.bytes.subspan(offset, size);
  }

 private:
  EncodedSegment segment_;
  int table_width_;
  std::vector<int> columns_;
  bool started_ = false;
};

// Keeps the same rows of every batch.
class FixedFilter final : public RowFilter {
 public:
  explicit FixedFilter(const Selection& kept) : kept_(kept) {}

  std::span<const int> columns() const override { return {}; }
  void Apply(const Batch&, Selection& rows) override { rows.Intersect(kept_.words()); }

 private:
  Selection kept_;
};

class SegmentTest : public ::testing::Test {
 protected:
  CacheScan Scan(const Schema& schema, const EncodedSegment& segment,
                 const std::vector<int>& columns,
                 const Selection& kept = Selection::All(kMaxBatchRows)) {
    std::vector<std::unique_ptr<RowFilter>> filters;
    filters.push_back(std::make_unique<FixedFilter>(kept));
    std::vector<int> outputs(columns.size());
    std::iota(outputs.begin(), outputs.end(), 0);
    return {ColumnsOf(schema, columns),
            outputs,
            std::make_unique<OneSegment>(segment, schema.size(), columns),
            std::move(filters),
            task_,
            pool()};
  }

  std::vector<Row> Read(const Schema& schema, const EncodedSegment& segment,
                        const std::vector<int>& columns) {
    CacheScan scan = Scan(schema, segment, columns);
    return testing::Drain(scan);
  }

  // The lower bound, upper bound and null count of a column that comes in the given pieces.
  Row Statistics(Type type, const std::vector<Vector>& pieces) {
    SegmentWriter writer({type}, task_);
    for (const Vector& piece : pieces) writer.Append({piece.size, {piece}});
    const EncodedSegment segment = writer.Finish();
    const Bytes stored = segment.bytes.subspan(segment.statistics_offset);
    const UnsafeRows row{pool().Allocate(stored.size()), pool().AllocateZeroed(8), 1};
    std::ranges::copy(stored, row.bytes.data());
    row.offsets.as<int32_t>()[1] = stored.size();
    return testing::RowsOf(FromUnsafeRows({type, type, {TypeKind::kInt32}}, row, pool()))[0];
  }

  // Sentences from a vocabulary that depends on `language`, and some nulls.
  Batch Sentences(int language, int max_words = 9) {
    std::vector<Cell> cells(kMaxBatchRows);
    for (Cell& cell : cells) {
      if (random_() % 10 == 0) continue;
      cell = "";
      for (int words = random_() % max_words; words > 0; --words) {
        std::minstd_rand letters(language * 1000 + random_() % 60 + 1);
        for (int i = 0; i < 6; ++i) *cell += static_cast<char>('a' + letters() % 26);
      }
    }
    return {kMaxBatchRows, {testing::StringsOf(cells, pool())}};
  }

  Selection RandomRows(int one_in) {
    Selection rows = Selection::All(kMaxBatchRows);
    rows.KeepIf([&](int32_t) { return random_() % one_in == 0; });
    return rows;
  }

  MemoryPool& pool() { return task_.pool(); }

  testing::FakeTask task_;
  std::mt19937_64 random_{11};
};

void AppendRows(const Batch& batch, std::vector<Row>& rows) {
  for (Row& row : testing::RowsOf(batch)) rows.push_back(std::move(row));
}

TEST_F(SegmentTest, RestoresAnyColumnsOfBatchesOfAnySize) {
  const Schema schema = testing::EveryType();
  SegmentWriter writer(schema, task_);
  for (int round = 0; round < 8; ++round) {
    std::vector<int> columns(schema.size());
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::shuffle(columns, random_);
    columns.resize(round % 2 == 0 ? columns.size() : random_() % columns.size());
    std::vector<Row> expected;
    for (int batches = round % 5; batches > 0; --batches) {
      const int32_t rows = 1 + random_() % (random_() % 2 == 0 ? 50 : kMaxBatchRows);
      const Batch batch = testing::RandomBatch(schema, rows, random_, pool(),
                                               {.distinct_values = random_() % 3 * 400});
      writer.Append(batch);
      AppendRows(ColumnsOf(batch, columns), expected);
    }
    const EncodedSegment segment = writer.Finish();
    EXPECT_EQ(segment.row_count, std::ssize(expected));
    ASSERT_EQ(Read(schema, segment, columns), expected) << "round " << round;
  }
}

TEST_F(SegmentTest, JoinsSmallBatchesIntoFullChunks) {
  const Schema schema{{TypeKind::kInt64}};
  SegmentWriter writer(schema, task_);
  for (int i = 0; i < 1000; ++i) writer.Append(testing::RandomBatch(schema, 8, random_, pool()));
  EXPECT_EQ(writer.Finish().chunk_count, 2);
}

TEST_F(SegmentTest, KeepsTextSmallWhenItsLanguageChanges) {
  SegmentWriter writer({kString}, task_);
  for (const int language : {1, 1, 2, 2, 3}) {
    const Batch batch = Sentences(language);
    writer.Append(batch);
    const EncodedSegment segment = writer.Finish();
    EXPECT_LT(std::ssize(segment.bytes), segment.plain_bytes / 3);
    ASSERT_EQ(Read({kString}, segment, {0}), testing::RowsOf(batch));
  }
}

TEST_F(SegmentTest, DecodesTextForJustTheRowsThatPass) {
  for (const int max_words : {9, 200}) {
    const Batch batch = Sentences(1, max_words);
    SegmentWriter writer({kString}, task_);
    writer.Append(batch);
    const EncodedSegment segment = writer.Finish();
    for (const int one_in : {2, 20, 40, 100, 100, 1000, 1000, INT32_MAX}) {
      const Selection kept = RandomRows(one_in);
      CacheScan scan = Scan({kString}, segment, {0}, kept);
      ASSERT_EQ(testing::Drain(scan),
                kept.IsEmpty() ? std::vector<Row>() : testing::RowsOf(Select(batch, kept, pool())));
    }
  }
}

TEST_F(SegmentTest, StaysInBoundsOnDamagedBytes) {
  SegmentWriter writer({kString}, task_);
  writer.Append(Sentences(1));
  const EncodedSegment segment = writer.Finish();
  int refusals = 0;
  for (int round = 0; round < 500; ++round) {
    std::vector<uint8_t> copy(segment.bytes.begin(), segment.bytes.end());
    copy[round < 12 ? segment.directory_offset + round : random_() % copy.size()] ^= 0xA5;
    EncodedSegment damaged = segment;
    damaged.bytes = copy;
    try {
      Scan({kString}, damaged, {0}, RandomRows(round % 2 == 0 ? 1 : 40)).Next();
    } catch (const CorruptDataError&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 12);
}

TEST_F(SegmentTest, BoundsIgnoreNulls) {
  const auto numbers = [&](const std::vector<std::optional<int64_t>>& values) {
    return testing::VectorOf(values, pool());
  };
  const Type wide{TypeKind::kDecimal, 30, 2};
  EXPECT_EQ(Statistics(wide, {numbers({{}, 5, 9}), numbers({7, 3})}), (Row{"3", "9", "1"}));
  EXPECT_EQ(Statistics({TypeKind::kInt64}, {numbers({{}, {}})}), (Row{{}, {}, "2"}));
}

TEST_F(SegmentTest, NanIsTheGreatestNumber) {
  const auto reals = [&](const std::vector<std::optional<double>>& values) {
    return testing::VectorOf(values, pool());
  };
  const auto bounds = [&](double lower, double upper) {
    Row row = testing::CellsOf(reals({lower, upper}));
    row.emplace_back("0");
    return row;
  };
  const double nan = std::nan("");
  EXPECT_EQ(Statistics({TypeKind::kDouble}, {reals({nan, 2, -1})}), bounds(-1, nan));
  EXPECT_EQ(Statistics({TypeKind::kDouble}, {reals({nan})}), bounds(nan, nan));
  EXPECT_EQ(Statistics({TypeKind::kDouble}, {reals({-INFINITY})}), bounds(-INFINITY, -INFINITY));
}

TEST_F(SegmentTest, BoundsOfLongStringsAreShortAndStillBound) {
  const std::string stem(ColumnStatistics::kMaxBoundBytes - 1, 'm');
  const auto bounds = [&](const std::string& value) {
    return Statistics(kString, {testing::StringsOf({value}, pool())});
  };
  EXPECT_EQ(bounds(stem + "abc"), (Row{stem + "a", stem + "b", "0"}));
  EXPECT_EQ(bounds(stem + "\xC3\xA9"), (Row{stem, stem + "\xC4", "0"}));
  EXPECT_EQ(bounds(stem + "\xFF\xFF")[1], stem.substr(1) + "n");
  EXPECT_EQ(bounds(std::string(99, '\xFF'))[1], std::string(99, '\xFF'));
}

TEST_F(SegmentTest, BoundsOfShortStringsAreTheirExtremes) {
  for (int round = 0; round < 30; ++round) {
    const Vector strings =
        testing::RandomVector(kString, 3000, random_, pool(), {.distinct_values = 2000});
    std::vector<Cell> cells = testing::CellsOf(strings);
    const std::string nulls = std::to_string(std::erase(cells, std::nullopt));
    if (cells.empty()) continue;
    EXPECT_EQ(Statistics(kString, {strings}),
              (Row{std::ranges::min(cells), std::ranges::max(cells), nulls}));
  }
}

}  // namespace
}  // namespace colonnade::cache
