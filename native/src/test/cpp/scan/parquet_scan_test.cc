#include "scan/parquet_scan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "common/error.h"
#include "scan/page_writer.h"
#include "scan/plain_values.h"
#include "testing/batches.h"
#include "testing/fake_task.h"

namespace colonnade::testing {
namespace {

using enum PageEncoding;

constexpr StoredType kStoredInt64{ParquetType::kInt64};
constexpr StoredType kStoredBytes{ParquetType::kByteArray};
constexpr Type kLong{TypeKind::kInt64};
constexpr Type kText{TypeKind::kString};

struct ReadLog {
  int requests = 0;
  int64_t bytes = 0;
};

class FakeSource : public ScanSource {
 public:
  FakeSource(const std::string& file, std::vector<ScanUnit> units, ReadLog& log)
      : file_(file), units_(std::move(units)), log_(log) {}

  std::optional<ScanUnit> Next() override {
    return next_ < units_.size() ? std::optional(units_[next_++]) : std::nullopt;
  }

  size_t Read(int64_t offset, MutableBytes out) override {
    ++log_.requests;
    log_.bytes += out.size();
    return file_.copy(reinterpret_cast<char*>(out.data()), out.size(),
                      std::min<size_t>(offset, file_.size()));
  }

  bool Gunzip(Bytes, MutableBytes) override { return false; }
  void ThrowDamaged(const char* problem) override { throw CorruptDataError(problem); }

 private:
  const std::string& file_;
  std::vector<ScanUnit> units_;
  ReadLog& log_;
  size_t next_ = 0;
};

// A condition on column 0, which holds row numbers in most tests.
class KeepWhere : public RowFilter, public KeyFilter {
 public:
  explicit KeepWhere(std::function<bool(int64_t)> keep) : keep_(std::move(keep)) {}

  std::span<const int> columns() const override { return {&column_, 1}; }
  void Apply(const Batch& batch, Selection& rows) override { Apply(batch.columns[0], rows); }
  void Apply(const Vector& keys, Selection& rows) const override {
    rows.KeepIf([&](int32_t row) { return keep_(keys.data<int64_t>()[row]); });
  }

 private:
  int column_ = 0;
  std::function<bool(int64_t)> keep_;
};

// A way to store a type, and a value made from any number, as stored and as read.
struct ColumnKind {
  StoredType stored;
  Type type;
  std::vector<PageEncoding> encodings;
  std::function<std::pair<std::string, std::string>(int64_t)> make;
};

std::string BigEndian(Int128 value, int width) {
  std::string bytes = BytesOf(value).substr(0, width);
  std::ranges::reverse(bytes);
  return bytes;
}

std::vector<ColumnKind> EveryKind() {
  using enum ParquetType;
  const std::vector<PageEncoding> integers = {kPlain, kDeltaBinaryPacked, kByteStreamSplit};
  const std::vector<PageEncoding> fixed = {kPlain, kDeltaByteArray, kByteStreamSplit};
  const auto pair = [](auto stored, Int128 read) {
    return std::pair(BytesOf(stored), ToText(read));
  };
  const Type wide{TypeKind::kDecimal, 38, 4};
  return {
      {{kBoolean},
       {TypeKind::kBoolean},
       {kPlain, kRle},
       [=](int64_t n) { return pair(int8_t(n & 1), n & 1); }},
      {{kInt32},
       {TypeKind::kInt8},
       integers,
       [=](int64_t n) { return pair(int32_t(n), int8_t(n)); }},
      {{kInt32}, {TypeKind::kInt32}, integers, [=](int32_t n) { return pair(n, n); }},
      {{kInt32}, kLong, integers, [=](int32_t n) { return pair(n, n); }},
      {{kInt32, 0, true}, kLong, integers, [=](uint32_t n) { return pair(n, n); }},
      {{kInt32, 0, false, 100}, wide, integers, [=](int32_t n) { return pair(n, n * 100L); }},
      {kStoredInt64, kLong, integers, [=](int64_t n) { return pair(n, n); }},
      {{kInt64, 0, true}, wide, integers, [=](uint64_t n) { return pair(n, n); }},
      {{kInt96},
       kLong,
       {kPlain},
       [](int16_t n) {
         return std::pair(BytesOf<int64_t>(5999) + BytesOf<int32_t>(2'440'588 + n),
                          ToText(n * 86'400'000'000 + 5));
       }},
      {{kFixedLengthByteArray, 2},
       {TypeKind::kDecimal, 4, 0},
       fixed,
       [](int16_t n) { return std::pair(BigEndian(n, 2), ToText(n)); }},
      {{kFixedLengthByteArray, 11, false, 10},
       wide,
       fixed,
       [](int64_t n) { return std::pair(BigEndian(Int128{n} * 3, 11), ToText(Int128{n} * 30)); }},
      {kStoredBytes,
       kText,
       {kPlain, kDeltaLengthByteArray, kDeltaByteArray},
       [](uint64_t n) {
         const std::string text = std::to_string(n).substr(0, n % 21);
         return std::pair(text, text);
       }},
      {{kFixedLengthByteArray, 14},
       kText,
       fixed,
       [](uint8_t n) { return std::pair(std::string(14, n), std::string(14, n)); }},
  };
}

class ParquetScanTest : public ::testing::Test {
 protected:
  // Starts a file whose column 0 is the row number.
  void Start(int64_t row_count, ChunkShape shape = {}) {
    writer_.file = "PAR1";
    schema_.clear();
    group_ = {.rows = {{0, row_count}}};
    expected_.assign(row_count, {});
    AddColumn(kStoredInt64, kLong, shape,
              [](int64_t row) { return std::pair(StoredValue(BytesOf(row)), Cell(ToText(row))); });
  }

  void AddColumn(StoredType stored, Type type, ChunkShape shape,
                 const std::function<std::pair<StoredValue, Cell>(int64_t)>& value_at) {
    std::vector<StoredValue> values;
    for (Row& row : expected_) {
      const auto [value, cell] = value_at(values.size());
      values.push_back(value);
      row.push_back(cell);
    }
    group_.chunks.push_back(writer_.Append(schema_.size(), stored, values, shape));
    schema_.push_back(type);
  }

  void AddStrings(ChunkShape shape, const std::function<std::string(int64_t)>& text_at) {
    AddColumn(kStoredBytes, kText, shape, [&](int64_t row) {
      return std::pair(StoredValue(text_at(row)), Cell(text_at(row)));
    });
  }

  void AddRandomColumn(const ColumnKind& kind) {
    using enum ParquetCodec;
    const ChunkShape shape{
        .encoding = kind.encodings[random_() % kind.encodings.size()],
        .dictionary_pages = kind.stored.type == ParquetType::kBoolean ? 0 : Pick({0, 0, 2, 1000}),
        .max_page_rows = Pick({9, 300, 6000}),
        .version_2 = random_() % 2 == 0,
        .nullable = random_() % 4 != 0,
        .codec = Pick({kUncompressed, kSnappy, kHadoopLz4, kZstd, kLz4Raw}),
        .statistics_bytes = Pick<size_t>({0, 8, 8, 8, 900})};
    const uint64_t null_percent = shape.nullable ? Pick({0, 1, 50, 99, 100}) : 0;
    const uint64_t distinct = Pick<uint64_t>({1, 5, 700, UINT64_MAX});
    const int shift = Pick({0, 40});
    AddColumn(kind.stored, kind.type, shape, [&](int64_t) -> std::pair<StoredValue, Cell> {
      if (random_() % 100 < null_percent) return {};
      return kind.make(static_cast<int64_t>(random_() % distinct * 0x9E3779B97F4A7C15) >> shift);
    });
  }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::unique_ptr<ParquetScan> Scan(const std::function<bool(int64_t)>& keep = nullptr,
                                    std::vector<ScanUnit> units = {}) {
    std::vector<std::unique_ptr<RowFilter>> filters;
    if (keep) filters.push_back(std::make_unique<KeepWhere>(keep));
    if (units.empty()) units = {group_};
    std::vector<int> outputs(schema_.size() - first_output_);
    std::iota(outputs.begin(), outputs.end(), first_output_);
    return std::make_unique<ParquetScan>(
        context_, schema_, outputs,
        std::make_unique<FakeSource>(writer_.file, std::move(units), reads_), std::move(filters));
  }

  std::vector<Row> ExpectedWhere(const std::function<bool(int64_t)>& keep) {
    std::vector<Row> kept;
    for (size_t row = 0; row < expected_.size(); ++row) {
      if (keep(row)) kept.push_back(expected_[row]);
    }
    return kept;
  }

  FakeTask task_;
  OperatorContext context_ = task_.NewOperatorContext();
  std::mt19937_64 random_{7};
  ChunkWriter writer_{task_.codecs(), random_};
  ReadLog reads_;
  Schema schema_;
  int first_output_ = 0;
  RowGroup group_;
  std::vector<Row> expected_;
};

TEST_F(ParquetScanTest, ReadsEveryTypeEncodingAndCodecAtAnyRows) {
  const std::vector<ColumnKind> kinds = EveryKind();
  for (size_t round = 0; round < 12 * kinds.size(); ++round) {
    SCOPED_TRACE(round);
    const int64_t row_count = 1 + random_() % (round % 12 == 0 ? 6000 : 700);
    Start(row_count, {.max_page_rows = Pick({200, 100'000})});
    AddRandomColumn(kinds[round % kinds.size()]);
    ASSERT_EQ(Drain(*Scan()), expected_);

    const int64_t gap = random_() % row_count;
    group_.rows = {{gap / 4, gap / 2}, {gap, row_count}};
    const auto keep = [period = Pick({2, 3, 40, 333})](int64_t row) {
      return row % period == 0 || row / 100 == 4;
    };
    ASSERT_EQ(Drain(*Scan(keep)), ExpectedWhere([&](int64_t row) {
                return keep(row) && ((row >= gap / 4 && row < gap / 2) || row >= gap);
              }));
  }
}

TEST_F(ParquetScanTest, DamageIsReportedAndNeverCrashes) {
  const std::vector<ColumnKind> kinds = EveryKind();
  int failures = 0;
  for (size_t round = 0; round < 10 * kinds.size(); ++round) {
    Start(60);
    AddRandomColumn(kinds[round % kinds.size()]);
    const std::string intact = writer_.file;
    const ColumnChunk chunk = group_.chunks[1];
    for (int trial = 0; trial < 25; ++trial) {
      writer_.file = intact;
      const int64_t place = chunk.offset + random_() % chunk.compressed_bytes;
      writer_.file[place] = Pick<char>({0, '\x7F', '\xFF', static_cast<char>(random_())});
      if (trial == 0) writer_.file.resize(place);
      try {
        EXPECT_EQ(Drain(*Scan([](int64_t row) { return row != 9; })).size(), 59);
      } catch (const CorruptDataError&) {
        ++failures;
      }
    }
  }
  EXPECT_GT(failures, 500);
  EXPECT_LT(context_.pool.peak_bytes(), 8 * kMiB);
}

TEST_F(ParquetScanTest, PagesWithMoreValuesThanTheirChunkAreDamage) {
  Start(100);
  group_.rows = {{0, 99}};
  group_.chunks[0].entry_count = 99;
  EXPECT_THROW(Drain(*Scan()), CorruptDataError);
}

TEST_F(ParquetScanTest, MoreDeltasThanAPageHasBlocksForAllocateNothing) {
  // Blocks of 128 values in 4 parts, 2^30 values, the first value and one block.
  const std::string deltas("\x80\x01\x04\x80\x80\x80\x80\x04\0\0\0\0\0\0", 14);
  for (const auto& [encoding, type] :
       {std::pair(PageEncoding::kDeltaBinaryPacked, ParquetType::kInt64),
        {PageEncoding::kDeltaLengthByteArray, ParquetType::kByteArray}}) {
    Page page{encoding, 1 << 30, context_.pool.Allocate(deltas.size())};
    std::ranges::copy(deltas, page.buffer.data());
    page.values = page.buffer.bytes();
    EXPECT_THROW(ToPlainValues(page, page.value_count, {type}, context_.pool), CorruptDataError);
  }
  EXPECT_LT(context_.pool.peak_bytes(), 1 * kMiB);
}

TEST_F(ParquetScanTest, ATimeThatOverflowsFails) {
  Start(1);
  AddColumn({ParquetType::kInt64, 0, false, 1000}, kLong, {},
            [](int64_t) { return std::pair(StoredValue(BytesOf(INT64_MAX / 999)), Cell()); });
  EXPECT_THROW(Drain(*Scan()), CorruptDataError);
}

TEST_F(ParquetScanTest, SharesOneDictionaryAndOmitsValidity) {
  Start(10'000, {.max_page_rows = 100'000});
  AddStrings({.dictionary_pages = 100, .max_page_rows = 5000},
             [](int64_t row) { return std::string(20, 'a' + row % 3); });
  const auto scan = Scan();
  const Batch first = scan->Next().value_or(Batch());
  const Batch second = scan->Next().value_or(Batch());
  ASSERT_NE(first.columns.at(1).dictionary, nullptr);
  EXPECT_EQ(first.columns[1].dictionary, second.columns.at(1).dictionary);
  EXPECT_FALSE(first.columns[1].validity);
}

TEST_F(ParquetScanTest, PagesWithNoSurvivorAreNotRead) {
  Start(2000);
  AddStrings({.max_page_rows = 100}, [](int64_t row) { return std::string(2000, row); });
  const auto keep = [](int64_t row) { return row == 1500; };
  EXPECT_EQ(Drain(*Scan(keep)), ExpectedWhere(keep));
  EXPECT_LT(reads_.bytes, std::ssize(writer_.file) / 10);
}

TEST_F(ParquetScanTest, JoinsSparseRowsIntoFewBatches) {
  Start(20'000);
  const auto scan = Scan([](int64_t row) { return row % 100 == 0; });
  EXPECT_EQ(scan->Next().value_or(Batch()).row_count, 200);
}

TEST_F(ParquetScanTest, LargeStringsFitASmallBudget) {
  Start(40);
  const auto text_at = [](int64_t row) { return std::string(kMiB, 'a' + row % 2); };
  AddStrings({.max_page_rows = 1}, text_at);
  AddStrings({.dictionary_pages = 1}, text_at);
  task_.listener.limit_bytes = 16 * kMiB;
  const auto scan = Scan();
  int64_t row = 0;
  while (const std::optional<Batch> batch = scan->Next())
    ASSERT_TRUE(RowsOf(*batch) == std::vector<Row>{expected_.at(row++)});
  EXPECT_EQ(row, 40);
}

TEST_F(ParquetScanTest, CutsRepeatedLongStringsByTheirBytes) {
  Start(300);
  AddStrings({.dictionary_pages = 1}, [](int64_t) { return std::string(20'000, 'x'); });
  const auto scan = Scan();
  std::vector<Row> rows;
  while (const std::optional<Batch> batch = scan->Next()) {
    EXPECT_LE(batch->row_count * 20'000, kTargetBatchBytes);
    std::ranges::copy(RowsOf(*batch), std::back_inserter(rows));
  }
  EXPECT_TRUE(rows == expected_);
}

TEST_F(ParquetScanTest, FetchesARemoteRowGroupOnceAndGivesItUpOnDemand) {
  Start(3000);
  AddStrings({}, [](int64_t row) { return std::string(1000, row); });
  group_.is_remote = true;
  EXPECT_TRUE(Drain(*Scan()) == expected_);
  EXPECT_EQ(reads_.requests, 1);

  const auto scan = Scan();
  const int32_t first_rows = scan->Next().value_or(Batch()).row_count;
  const int64_t held_bytes = context_.pool.used_bytes();
  task_.memory().Reclaim(100 * kMiB);
  EXPECT_LT(context_.pool.used_bytes(), held_bytes - 2 * kMiB);
  EXPECT_TRUE(Drain(*scan) == ExpectedWhere([&](int64_t row) { return row >= first_rows; }));
}

TEST_F(ParquetScanTest, ReadsARemoteRowGroupInPiecesWhenItsMemoryIsRefused) {
  Start(12'000);
  AddStrings({}, [](int64_t row) { return std::string(1000, row); });
  group_.is_remote = true;
  task_.listener.refused_request = 0;
  EXPECT_TRUE(Drain(*Scan()) == expected_);
  EXPECT_GT(reads_.requests, 1);
}

TEST_F(ParquetScanTest, FillsInConstantsAndFiltersTheHostsRows) {
  Start(3);
  schema_.insert(schema_.end(), {kText, kLong});
  const Batch decoded{2,
                      {VectorOf<int64_t>({1, 8}, task_.pool()),
                       StringsOf({"a partition's value", "b"}, task_.pool()),
                       VectorOf<int64_t>({std::nullopt, 5}, task_.pool())}};
  group_.constants = Select(decoded, Selection::Range(2, 0, 1), task_.pool());
  EXPECT_EQ(Drain(*Scan([](int64_t row) { return row != 1; }, {group_, decoded})),
            (std::vector<Row>{{"0", "a partition's value", std::nullopt},
                              {"2", "a partition's value", std::nullopt},
                              {"8", "b", "5"}}));
}

TEST_F(ParquetScanTest, AppliesAKeyFilterOnlyWhileItRemovesRows) {
  Start(40'000, {.max_page_rows = 100'000});
  const auto count_with = [&](const std::function<bool(int64_t)>& keep) {
    const auto scan = Scan();
    scan->OfferKeyFilter(0, std::make_shared<KeepWhere>(keep));
    int64_t rows = 0;
    while (const std::optional<Batch> batch = scan->Next()) rows += batch->row_count;
    return rows;
  };
  EXPECT_EQ(count_with([](int64_t row) { return row % 2 == 0; }), 20'000);
  EXPECT_EQ(count_with([](int64_t row) { return row != 5 && row != 39'000; }), 39'999);
}

TEST_F(ParquetScanTest, LeavesOutAColumnThatOnlyAFilterReads) {
  Start(5);
  AddStrings({}, [](int64_t row) { return std::string(row, 'x'); });
  first_output_ = 1;
  EXPECT_EQ(Drain(*Scan([](int64_t row) { return row == 2; })), std::vector<Row>{{"xx"}});
}

TEST_F(ParquetScanTest, StopsWhenCancelled) {
  Start(10);
  task_.cancelled = true;
  EXPECT_THROW(Scan()->Next(), Cancelled);
}

}  // namespace
}  // namespace colonnade::testing
