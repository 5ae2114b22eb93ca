// The block format and the cache's segments. Checksums are made to fit, or they would stop every
// mutation short of the decoder.

#include "block/block_encoder.h"
#include "block/block_reader.h"
#include "cache/cache_scan.h"
#include "cache/column_codec.h"
#include "fuzzer.h"
#include "testing/batches.h"

namespace colonnade::testing {
namespace {

constexpr int32_t kRowCounts[] = {1, 7, 64, 300, kMaxBatchRows};
enum Reader : uint8_t { kBlocks, kCachedSegment, kSomeCachedRows };

// One chunk of one column, and then its directory entry.
class LoneChunk final : public cache::SegmentSource {
 public:
  using Entry = std::array<uint32_t, 3>;

  explicit LoneChunk(Bytes bytes) : bytes_(bytes) {}

  int table_width() const override { return 1; }
  const std::vector<int>& columns() const override { return columns_; }
  std::optional<cache::SegmentExtent> Next() override {
    if (std::exchange(is_read_, true)) return std::nullopt;
    return cache::SegmentExtent{bytes_.size(), bytes_.size() - sizeof(Entry), 1};
  }
  Bytes Read(size_t offset, size_t size, block::ByteBuilder&) override {
    return bytes_.subspan(offset, size);
  }

 private:
  Bytes bytes_;
  std::vector<int> columns_{0};
  bool is_read_ = false;
};

void ReadSegment(Type type, Bytes bytes, FakeTask& task) {
  cache::CacheScan scan({type}, {0}, std::make_unique<LoneChunk>(bytes), {}, task, task.pool());
  while (const std::optional<Batch> batch = scan.Next()) Touch(batch->columns[0]);
}

// The same block twice, so that the second is appended to the first.
void ReadBlocks(Type type, int32_t row_count, Bytes body, FakeTask& task) {
  const block::BlockHeader header = block::BlockHeader::Of(row_count, body);
  block::ByteBuilder blocks(task.pool());
  for (int copy = 0; copy < 2; ++copy) {
    StoreUnaligned(blocks.Extend(sizeof(header)), header);
    blocks.Put(body);
  }
  block::BlockReader reader({type}, std::make_unique<block::MemorySource>(blocks.bytes()),
                            task.codecs(), task.pool());
  while (const std::optional<Batch> batch = reader.Next()) Touch(batch->columns[0]);
}

}  // namespace

std::vector<std::string> Seeds(FakeTask& task) {
  std::vector<std::string> seeds;
  std::mt19937_64 random(1);
  const Schema types = EveryType();
  for (int round = 0; round < 400; ++round) {
    const uint8_t type = round % 3 == 0 ? types.size() - 1 : random() % types.size();
    const uint8_t rows = random() % (std::size(kRowCounts) - 1);
    const uint8_t reader = random() % 3;
    const Vector column = RandomVector(
        types[type], kRowCounts[rows], random, task.pool(),
        {.distinct_values = round % 2 == 0 ? 0u : 5u, .max_string_bytes = round % 4 * 30u + 9});
    block::ByteBuilder out(task.pool());
    if (reader == kBlocks) {
      const auto codec = static_cast<Codec>(random() % 4);
      out.Put(block::BlockEncoder(codec, task.codecs(), task.pool()).EncodeColumn(column));
    } else {
      cache::ColumnEncoder(types[type], task.codecs(), task.pool()).Encode(column, out);
    }
    if (reader == kCachedSegment) {
      const LoneChunk::Entry entry{static_cast<uint32_t>(column.size), 0,
                                   static_cast<uint32_t>(out.size())};
      StoreUnaligned(out.Extend(sizeof(entry)), entry);
    }
    seeds.push_back(InputOf({type, rows, reader},
                            {reinterpret_cast<const char*>(out.bytes().data()), out.size()}));
  }
  return seeds;
}

void Parse(FuzzedDataProvider& input, FakeTask& task) {
  const Type type = Pick(input, EveryType());
  const int32_t row_count = Pick(input, kRowCounts);
  const Reader reader = Pick(input, std::array{kBlocks, kCachedSegment, kSomeCachedRows});
  const std::vector<uint8_t> bytes = input.ConsumeRemainingBytes<uint8_t>();
  if (reader == kBlocks) return ReadBlocks(type, row_count, bytes, task);
  if (reader == kCachedSegment) return ReadSegment(type, bytes, task);
  const Selection wanted = Selection::Range(row_count, row_count / 2, row_count / 2 + 1);
  Touch(cache::DecodeColumn(type, wanted, bytes, task.codecs(), task.pool()));
}

}  // namespace colonnade::testing
