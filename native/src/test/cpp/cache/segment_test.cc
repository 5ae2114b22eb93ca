#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "cache/segment_reader.h"
#include "cache/segment_writer.h"
#include "testing/batches.h"
#include "testing/fake_task.h"
#include "vector/unsafe_rows.h"

namespace colonnade::cache {
namespace {

using testing::Cell;
using testing::Row;

constexpr Type kString{TypeKind::kString};

class SegmentTest : public ::testing::Test {
 protected:
  std::vector<Row> Read(const Schema& schema, const EncodedSegment& segment,
                        std::vector<int> columns) {
    SegmentReader reader(schema, std::move(columns), task_);
    InPlaceBytes bytes(segment.bytes);
    int32_t chunk = 0;
    return testing::Drain(*testing::SourceOf([&]() -> std::optional<Batch> {
      if (chunk == segment.chunk_count) return std::nullopt;
      return reader.Decode(bytes, segment.directory_offset, chunk++);
    }));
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
  Batch Sentences(int language) {
    std::vector<Cell> cells(kMaxBatchRows);
    for (Cell& cell : cells) {
      if (random_() % 10 == 0) continue;
      cell = "";
      for (int words = random_() % 9; words > 0; --words) {
        std::minstd_rand letters(language * 1000 + random_() % 60 + 1);
        for (int i = 0; i < 6; ++i) *cell += static_cast<char>('a' + letters() % 26);
      }
    }
    return {kMaxBatchRows, {testing::StringsOf(cells, pool())}};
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

TEST_F(SegmentTest, StaysInBoundsOnDamagedBytes) {
  SegmentWriter writer({kString}, task_);
  writer.Append(Sentences(1));
  const EncodedSegment segment = writer.Finish();
  SegmentReader reader({kString}, {0}, task_);
  int refusals = 0;
  for (int round = 0; round < 500; ++round) {
    std::vector<uint8_t> copy(segment.bytes.begin(), segment.bytes.end());
    copy[round < 12 ? segment.directory_offset + round : random_() % copy.size()] ^= 0xA5;
    InPlaceBytes bytes(copy);
    try {
      reader.Decode(bytes, segment.directory_offset, 0);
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
