#include <numeric>

#include "testing/batches.h"
#include "testing/fake_task.h"
#include "testing/simd_test.h"
#include "vector/row_store.h"
#include "vector/unsafe_rows.h"

namespace colonnade::testing {
namespace {

class VectorTest : public SimdTest {
 protected:
  FakeTask task_;
  std::mt19937_64 random_{7};
};
COLONNADE_FOR_EACH_INSTRUCTION_SET(VectorTest);

TEST_P(VectorTest, SelectKeepsTheSelectedRowsAtAnyDensity) {
  for (const uint64_t percent : {3, 30, 97, 100}) {
    const Batch batch = RandomBatch(EveryType(), 1000 + percent, random_, task_.pool());
    const std::vector<Row> all = RowsOf(batch);
    Selection rows = Selection::All(batch.row_count);
    rows.KeepIf([&](int32_t) { return random_() % 100 < percent; });
    std::vector<Row> expected;
    rows.ForEach([&](int32_t row) { expected.push_back(all[row]); });
    EXPECT_EQ(RowsOf(Select(batch, rows, task_.pool())), expected) << percent;
  }
}

TEST_P(VectorTest, StringViewsCompareAsUnsignedBytes) {
  const Vector strings = Flatten(
      RandomVector({TypeKind::kString}, 200, random_, task_.pool(), {.max_string_bytes = 16}),
      task_.pool());
  const std::span views(strings.data<StringView>(), strings.size);
  for (const StringView& left : views) {
    EXPECT_EQ(StringView::FromPadded(left.data(), left.size()), left);
    for (const StringView& right : views) {
      ASSERT_EQ(left <=> right, std::string(left.text()) <=> std::string(right.text()));
      ASSERT_EQ(left == right, left.text() == right.text());
    }
  }
}

TEST_P(VectorTest, UnsafeRowsRoundTripInPieces) {
  const Schema schema = EveryType();
  for (int round = 0; round < 8; ++round) {
    const Batch batch = RandomBatch(schema, 1 + random_() % 500, random_, task_.pool());
    std::vector<Row> returned;
    int64_t bytes = 0;
    while (std::ssize(returned) < batch.row_count) {
      const UnsafeRows rows = ToUnsafeRows(schema, batch, returned.size(), 5000, task_.pool());
      bytes += rows.bytes.size();
      for (const Row& row : RowsOf(FromUnsafeRows(schema, rows, task_.pool())))
        returned.push_back(row);
    }
    EXPECT_EQ(returned, RowsOf(batch));
    std::vector<int64_t> sizes(batch.row_count);
    UnsafeRowSizes(schema, batch, sizes.data());
    EXPECT_EQ(bytes, std::reduce(sizes.begin(), sizes.end()));
  }
}

// Spark hashes and compares rows by their bytes, padding included.
TEST_P(VectorTest, UnsafeRowsOfStringsHaveExactBytes) {
  for (const int width : {1, 2, 3, 7, 70}) {
    for (const uint32_t longest : {15, 31, 300}) {
      const Schema schema(width, {TypeKind::kString});
      Batch batch{static_cast<int32_t>(70 + random_() % 70)};
      for (const Type type : schema)
        batch.columns.push_back(RandomVector(type, batch.row_count, random_, task_.pool(),
                                             {.max_string_bytes = longest}));
      const int32_t first = random_() % 9;
      std::string expected;
      for (int32_t row = first; row < batch.row_count; ++row) {
        const int null_words = bits::WordCount(width);
        std::vector<uint64_t> words(null_words + width);
        std::string text;
        for (int field = 0; field < width; ++field) {
          const Vector& column = batch.columns[field];
          if (column.IsNull(row)) {
            bits::Set(words.data(), field);
            continue;
          }
          const std::string_view string = column.reader<StringView>()[row].text();
          words[null_words + field] = (8 * words.size() + text.size()) << 32 | string.size();
          text += string;
          text.resize(RoundUp(text.size(), 8));
        }
        expected.append(reinterpret_cast<const char*>(words.data()), 8 * words.size()).append(text);
      }
      const UnsafeRows rows = ToUnsafeRows(schema, batch, first, INT32_MAX, task_.pool());
      EXPECT_TRUE(std::string_view(rows.bytes.as<char>(), rows.bytes.size()) == expected)
          << width << " " << longest;
    }
  }
}

TEST_P(VectorTest, RowStoreGathersAcrossChunks) {
  RowStore store(EveryType(), task_.pool());
  std::vector<Row> all;
  while (all.size() < 2 * kMaxBatchRows) {
    const Batch batch = RandomBatch(store.schema(), 1 + random_() % 2000, random_, task_.pool());
    store.Append(batch);
    for (const Row& row : RowsOf(batch)) all.push_back(row);
  }
  std::vector<uint32_t> rows = {RowStore::kNoRow};
  std::vector<Row> expected = {Row(store.schema().size())};
  for (int i = 0; i < 1000; ++i) expected.push_back(all[rows.emplace_back(random_() % all.size())]);
  EXPECT_EQ(RowsOf(store.Gather(rows, task_.pool())), expected);
}

TEST_P(VectorTest, RowStoreBoundsBatchesInBytes) {
  RowStore store({{TypeKind::kString}}, task_.pool());
  store.Append(
      {8,
       {StringsOf(std::vector<Cell>(8, std::string(kTargetBatchBytes / 2, 'x')), task_.pool())}});
  EXPECT_EQ(store.Read(0, task_.pool()).row_count, 2);
}

}  // namespace
}  // namespace colonnade::testing
