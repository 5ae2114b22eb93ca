#include <gtest/gtest.h>

#include "block/block_encoder.h"
#include "block/block_reader.h"
#include "operator/spill_run.h"
#include "testing/batches.h"
#include "testing/fake_task.h"

namespace colonnade::block {
namespace {

using testing::Row;

class BlockTest : public ::testing::Test {
 protected:
  std::vector<uint8_t> Encode(const Batch& batch, Codec codec = Codec::kLz4) {
    BlockEncoder encoder(codec, task_.codecs(), task_.pool());
    const Bytes bytes = encoder.Encode(batch);
    return {bytes.begin(), bytes.end()};
  }

  BlockReader Reader(const Schema& schema, Bytes bytes) {
    return {schema, std::make_unique<MemorySource>(bytes), task_.codecs(), task_.pool()};
  }

  std::vector<Row> Decode(const Schema& schema, Bytes bytes) {
    BlockReader reader = Reader(schema, bytes);
    return testing::Drain(reader);
  }

  Batch RandomBatch(int32_t row_count) {
    const testing::RandomShape shape{.distinct_values = std::array{0u, 1u, 5u, 100u}[random_() % 4],
                                     .max_string_bytes = std::array{3u, 16u, 90u}[random_() % 3]};
    return testing::RandomBatch(schema_, row_count, random_, task_.pool(), shape);
  }

  Batch Longs(const std::function<int64_t(int32_t)>& value) {
    const Vector column = Vector::Flat<int64_t>(kMaxBatchRows, task_.pool());
    for (int32_t row = 0; row < column.size; ++row) column.data<int64_t>()[row] = value(row);
    return {column.size, {column}};
  }

  testing::FakeTask task_;
  std::mt19937_64 random_{7};
  Schema schema_ = testing::EveryType();
};

TEST_F(BlockTest, ConcatenatedBlocksOfAnyRangeKeepTheirRows) {
  for (const Codec codec : {Codec::kNone, Codec::kLz4, Codec::kZstd, Codec::kSnappy}) {
    BlockEncoder encoder(codec, task_.codecs(), task_.pool());
    std::vector<uint8_t> bytes;
    std::vector<Row> expected;
    for (int block = 0; block < 40; ++block) {
      const Batch batch = RandomBatch(block == 20 ? kMaxBatchRows : 1 + random_() % 400);
      const int32_t first = random_() % std::min(batch.row_count, 100);
      const Bytes encoded = encoder.Encode({batch.columns, first, batch.row_count - first});
      bytes.insert(bytes.end(), encoded.begin(), encoded.end());
      const std::vector<Row> rows = testing::RowsOf(batch);
      expected.insert(expected.end(), rows.begin() + first, rows.end());
    }
    EXPECT_EQ(Decode(schema_, bytes), expected);
  }
}

TEST_F(BlockTest, AColumnDecodesByItself) {
  for (int round = 0; round < 40; ++round) {
    const Batch batch = RandomBatch(1 + random_() % 600);
    BlockEncoder encoder(Codec::kLz4, task_.codecs(), task_.pool());
    for (size_t i = 0; i < schema_.size(); ++i) {
      const Vector decoded =
          DecodeColumn(schema_[i], batch.row_count, encoder.EncodeColumn(batch.columns[i]),
                       task_.codecs(), task_.pool());
      ASSERT_EQ(testing::CellsOf(decoded), testing::CellsOf(batch.columns[i]));
    }
  }
}

TEST_F(BlockTest, IntegersTakeTheBitsOfTheirRangeOrOfTheirSteps) {
  const auto bits_per_value = [&](const Batch& batch) {
    const std::vector<uint8_t> bytes = Encode(batch, Codec::kNone);
    EXPECT_EQ(Decode({{TypeKind::kInt64}}, bytes), testing::RowsOf(batch));
    return bytes.size() * 8 / batch.row_count;
  };
  EXPECT_EQ(bits_per_value(Longs([](int32_t) { return INT64_MIN; })), 0);
  EXPECT_EQ(bits_per_value(Longs([&](int32_t) { return INT64_MAX - random_() % 1000; })), 10);
  EXPECT_EQ(bits_per_value(Longs([&](int32_t) { return random_() >> 23; })), 41);
  EXPECT_EQ(bits_per_value(Longs([](int32_t row) { return row / 3 * 7 - 5000; })), 3);
}

TEST_F(BlockTest, SmallBlocksFillWholeBatchesAndStayDictionaries) {
  const Vector strings =
      testing::StringsOf(std::vector<testing::Cell>(8, "longer than a view holds"), task_.pool());
  const std::vector<uint8_t> block = Encode({8, {strings}});
  std::vector<uint8_t> bytes;
  for (int copy = 0; copy < 600; ++copy) bytes.insert(bytes.end(), block.begin(), block.end());
  BlockReader reader = Reader({{TypeKind::kString}}, bytes);
  const Batch batch = reader.Next().value_or(Batch());
  ASSERT_EQ(batch.row_count, kMaxBatchRows);
  EXPECT_EQ(batch.columns[0].encoding, Encoding::kDictionary);
  EXPECT_EQ(testing::Drain(reader).size(), 600 * 8 - kMaxBatchRows);
}

TEST_F(BlockTest, TheSpecificationsExampleHolds) {
  BlockEncoder encoder(Codec::kLz4, task_.codecs(), task_.pool());
  const Bytes body =
      encoder.EncodeColumn(testing::VectorOf<int32_t>({1000, {}, 1003}, task_.pool()));
  EXPECT_EQ(std::vector(body.begin(), body.end()),
            (std::vector<uint8_t>{6, 0, 0x81, 5, 2, 0xD0, 0x0F, 0x30, 0, 0}));
}

TEST_F(BlockTest, RowsWithNoColumnsAreCounted) {
  EXPECT_EQ(Decode({}, Encode({.row_count = 77})).size(), 77);
}

TEST_F(BlockTest, EveryFlippedByteAndEveryCutIsNoticed) {
  std::vector<uint8_t> bytes = Encode(RandomBatch(30));
  for (size_t position = 0; position < bytes.size(); ++position) {
    if (position > 0) {
      EXPECT_THROW(Decode(schema_, Bytes(bytes).first(position)), CorruptDataError);
    }
    bytes[position] ^= 0x10;
    EXPECT_THROW(Decode(schema_, bytes), CorruptDataError);
    bytes[position] ^= 0x10;
  }
}

// A column has no checksum, so this reaches every check of the decoder. The sanitizers watch it.
TEST_F(BlockTest, FuzzedColumnsDecodeOrAreRefused) {
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    const Type type = round % 2 == 0 ? schema_.back() : schema_[random_() % schema_.size()];
    const Vector column = testing::RandomVector(type, 1 + random_() % 300, random_, task_.pool(),
                                                {.distinct_values = random_() % 2 * 6});
    BlockEncoder encoder(static_cast<Codec>(random_() % 4), task_.codecs(), task_.pool());
    const Bytes encoded = encoder.EncodeColumn(column);
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::vector<uint8_t> bytes(encoded.begin(), encoded.end());
      for (uint64_t flips = 1 + random_() % 3; flips > 0; --flips)
        bytes[random_() % (1 + random_() % bytes.size())] ^= 1 << random_() % 8;
      const Type read_as = attempt == 0 ? schema_[random_() % schema_.size()] : type;
      try {
        const Vector decoded =
            DecodeColumn(read_as, column.size, bytes, task_.codecs(), task_.pool());
        ASSERT_EQ(std::ssize(testing::CellsOf(decoded)), column.size);
      } catch (const CorruptDataError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST_F(BlockTest, ASpillRunIsReadTwiceAndHoldsNoMemory) {
  const OperatorContext context = task_.NewOperatorContext();
  SpillRun run(schema_, context);
  std::vector<Row> expected;
  for (const int32_t row_count : {1, kMaxBatchRows, 300}) {
    const Batch batch = RandomBatch(row_count);
    run.Write(batch);
    EXPECT_EQ(context.pool.used_bytes(), 0);
    for (Row& row : testing::RowsOf(batch)) expected.push_back(std::move(row));
  }
  EXPECT_EQ(testing::Drain(*run.Read(SpillRun::kBlockBytes)), expected);
  EXPECT_LT(context.pool.peak_bytes(), 5 * SpillRun::kBlockBytes);
  EXPECT_EQ(testing::Drain(*run.Read()), expected);
  EXPECT_EQ(run.row_count(), std::ssize(expected));
  EXPECT_GT(task_.spilled_bytes, 0);
  EXPECT_EQ(task_.metrics.spilled_bytes, task_.spilled_bytes);
  EXPECT_FALSE(SpillRun(schema_, context).Read()->Next());
}

}  // namespace
}  // namespace colonnade::block
