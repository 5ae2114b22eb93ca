#include "block/block_encoder.h"

#include "block/block_header.h"
#include "block/column_encoder.h"

namespace colonnade::block {
namespace {

// A call into a codec costs more than it could save on fewer bytes.
constexpr size_t kMinCompressedBytes = 256;

// Compression is kept if it saves one byte in this many.
constexpr size_t kMinSavingDivisor = 8;

int64_t LongStringBytes(const Vector& column, int32_t first, int32_t count) {
  if (column.string_heaps().empty()) return 0;
  const ValueReader<StringView> strings = column.reader<StringView>();
  int64_t bytes = 0;
  for (int32_t row = first; row < first + count; ++row)
    bytes += strings[row].is_inline() ? 0 : strings[row].size();
  return bytes;
}

}  // namespace

int32_t RowsWithin(const RowRange& rows, int64_t max_bytes) {
  int64_t fixed_bytes = 0;
  for (const Vector& column : rows.columns) fixed_bytes += WidthInBytes(column.physical);
  const int32_t limit = std::min(rows.count, kMaxBatchRows);
  // Takes steps of many rows, and smaller ones when the next would pass the limit.
  int32_t taken = 0;
  for (int32_t step = 512; step > 0 && taken < limit;) {
    const int32_t count = std::min(step, limit - taken);
    int64_t bytes = fixed_bytes * count;
    for (const Vector& column : rows.columns) {
      if (bytes <= max_bytes) bytes += LongStringBytes(column, rows.first + taken, count);
    }
    if (bytes > max_bytes) {
      step /= 8;
    } else {
      taken += count;
      max_bytes -= bytes;
    }
  }
  return std::max(taken, 1);
}

BlockEncoder::BlockEncoder(Codec codec, Codecs& codecs, MemoryPool& pool)
    : codec_(codec),
      codecs_(codecs),
      pool_(pool),
      numbers_{ByteBuilder(pool)},
      text_{ByteBuilder(pool)},
      out_(pool) {}

Bytes BlockEncoder::Encode(const Batch& batch) {
  out_.Truncate(0);
  for (int32_t first = 0; first < batch.row_count;) {
    RowRange rows{batch.columns, first, batch.row_count - first};
    rows.count = RowsWithin(rows, 2 * kTargetBatchBytes);
    AppendBlock(rows);
    first += rows.count;
  }
  return out_.bytes();
}

Bytes BlockEncoder::Encode(const RowRange& rows) {
  out_.Truncate(0);
  AppendBlock(rows);
  return out_.bytes();
}

Bytes BlockEncoder::EncodeColumn(const Vector& column) {
  out_.Truncate(0);
  AppendBody({{&column, 1}, 0, column.size});
  return out_.bytes();
}

void BlockEncoder::ReleaseMemory() {
  numbers_.bytes.ReleaseMemory();
  text_.bytes.ReleaseMemory();
  out_.ReleaseMemory();
  scratch_ = {};
}

void BlockEncoder::AppendBlock(const RowRange& rows) {
  const size_t start = out_.size();
  out_.Extend(sizeof(BlockHeader));
  AppendBody(rows);
  const MutableBytes block = out_.bytes().subspan(start);
  StoreUnaligned(block.data(), BlockHeader::Of(rows.count, block.subspan(sizeof(BlockHeader))));
}

void BlockEncoder::AppendBody(const RowRange& rows) {
  COLONNADE_CHECK(rows.count >= 1 && rows.count <= kMaxBatchRows, "a block has 1 to 4096 rows");
  const size_t scratch_bytes = ColumnEncoder::ScratchBytes(rows.count);
  if (scratch_.size() < scratch_bytes) scratch_ = pool_.Allocate(scratch_bytes);
  dictionaries_.resize(rows.columns.size());
  numbers_.bytes.Truncate(0);
  text_.bytes.Truncate(0);
  for (size_t column = 0; column < rows.columns.size(); ++column) {
    ColumnEncoder(rows.columns[column], rows.first, rows.count, scratch_.data(), numbers_.bytes,
                  text_.bytes)
        .Encode(dictionaries_[column]);
  }
  AppendSection(numbers_);
  AppendSection(text_);
}

void BlockEncoder::AppendSection(Section& section) {
  // The most that LZ4 takes, with room for what the other codecs may add.
  constexpr size_t kMaxCompressedBytes = 1536 * kMiB;
  const Bytes plain = section.bytes.bytes();
  out_.PutVarint(plain.size());
  const size_t start = out_.size();
  if (codec_ != Codec::kNone && plain.size() >= kMinCompressedBytes &&
      plain.size() <= kMaxCompressedBytes && section.compression.ShouldTry()) {
    constexpr size_t kPrefixBytes = 1 + sizeof(uint32_t);
    const size_t room = Codecs::MaxCompressedSize(plain.size());
    uint8_t* prefix = out_.Extend(kPrefixBytes + room);
    const size_t size = codecs_.Compress(codec_, plain, {prefix + kPrefixBytes, room});
    const bool paid = size <= plain.size() - plain.size() / kMinSavingDivisor;
    section.compression.Record(paid);
    prefix[0] = static_cast<uint8_t>(codec_);
    StoreUnaligned<uint32_t>(prefix + 1, size);
    out_.Truncate(paid ? start + kPrefixBytes + size : start);
    if (paid) return;
  }
  out_.PutByte(static_cast<uint8_t>(Codec::kNone));
  out_.Put(plain);
}

}  // namespace colonnade::block
