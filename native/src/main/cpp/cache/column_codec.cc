#include "cache/column_codec.h"

#include <cstring>

#include "block/block_reader.h"
#include "cache/symbol_training.h"

namespace colonnade::cache {
namespace {

enum Form : uint8_t { kBlock, kSymbols };

// Less text than this doesn't repay its table.
constexpr size_t kMinSymbolTextBytes = 8 * kKiB;
// Symbols may need twice the text's size while they are written.
constexpr size_t kMaxSymbolTextBytes = 16 * kMiB;

constexpr int kChunksBetweenTrials = 64;
// When a table does this much worse than at its trial, the text has changed.
constexpr double kStaleTableFactor = 1.2;

constexpr Type kLengthType{TypeKind::kInt32};

// Bit-packed integers gain little from a codec, and would pay for it at every read.
Codec CodecFor(Type type) {
  const bool packs = type.kind != TypeKind::kString && type.kind != TypeKind::kFloat &&
                     type.kind != TypeKind::kDouble;
  return packs ? Codec::kNone : Codec::kLz4;
}

size_t TextBytes(const Vector& strings) {
  const ValueReader<StringView> values = strings.reader<StringView>();
  size_t bytes = 0;
  for (int32_t row = 0; row < strings.size; ++row)
    bytes += strings.IsNull(row) ? 0 : values[row].size();
  return bytes;
}

bool SuitsSymbols(size_t text_bytes) {
  return text_bytes >= kMinSymbolTextBytes && text_bytes <= kMaxSymbolTextBytes;
}

Vector DecodeSymbols(int32_t row_count, block::ByteCursor& in, Codecs& codecs, MemoryPool& pool) {
  const Vector lengths =
      block::DecodeColumn(kLengthType, row_count, in.Take(in.TakeVarint()), codecs, pool);
  const uint64_t text_bytes = in.TakeVarint();
  COLONNADE_CHECK_DATA(text_bytes <= kMaxSymbolTextBytes, "encoded text is too long");
  const Buffer text = pool.Allocate(text_bytes);
  const SymbolTable table = SymbolTable::Read(in);
  table.Decode(in.Take(LoadUnaligned<uint32_t>(in.Take(4).data())), text.bytes());

  Vector strings = Vector::Flat<StringView>(row_count, pool);
  auto* __restrict views = strings.data<StringView>();
  const auto* sizes = lengths.data<uint32_t>();
  const uint64_t* valid = lengths.validity_words();
  const uint8_t* next = text.data();
  const uint8_t* const end = next + text_bytes;
  for (int32_t row = 0; row < row_count; ++row) {
    const uint32_t size = valid == nullptr || bits::Test(valid, row) ? sizes[row] : 0;
    COLONNADE_CHECK_DATA(size <= end - next, "a string passes the end of its text");
    views[row] = size > StringView::kInlineBytes ? StringView(next, size)
                                                 : StringView::FromPadded(next, size);
    next += size;
  }
  strings.validity = lengths.validity;
  strings.heaps = {text};
  return strings;
}

}  // namespace

ColumnEncoder::ColumnEncoder(Type type, Codecs& codecs, MemoryPool& pool)
    : codecs_(codecs), pool_(pool), block_encoder_(CodecFor(type), codecs, pool) {}

void ColumnEncoder::Encode(const Vector& column, block::ByteBuilder& out) {
  if (column.physical != Physical::kString) return EncodeAsBlock(column, out);
  const bool trial_is_due = --chunks_until_trial_ < 0;
  if (!trial_is_due && !symbols_) return EncodeAsBlock(column, out);
  const size_t text_bytes = TextBytes(column);
  if (!SuitsSymbols(text_bytes)) return EncodeAsBlock(column, out);
  const size_t start = out.size();
  const Text text = Concatenate(column, text_bytes);
  if (!trial_is_due) {
    EncodeAsSymbols(text, out);
    if (out.size() - start <= kStaleTableFactor * trial_ratio_ * text_bytes) return;
    out.Truncate(start);
  }
  EncodeByTrial(column, text, out);
}

ColumnEncoder::Text ColumnEncoder::Concatenate(const Vector& strings, size_t text_bytes) {
  Text text{pool_.Allocate(text_bytes), Vector::Flat<int32_t>(strings.size, pool_)};
  text.lengths.validity = strings.validity;
  const ValueReader<StringView> values = strings.reader<StringView>();
  uint8_t* next = text.bytes.data();
  for (int32_t row = 0; row < strings.size; ++row) {
    const uint32_t size = strings.IsNull(row) ? 0 : values[row].size();
    std::memcpy(next, values[row].data(), size);
    text.lengths.data<int32_t>()[row] = size;
    next += size;
  }
  std::memset(next, 0, kBufferPadding);
  return text;
}

void ColumnEncoder::EncodeByTrial(const Vector& strings, const Text& text,
                                  block::ByteBuilder& out) {
  chunks_until_trial_ = kChunksBetweenTrials;
  symbols_ = std::make_unique<SymbolTable>(TrainSymbols(text.bytes.bytes(), pool_));
  const size_t start = out.size();
  EncodeAsSymbols(text, out);
  const size_t symbol_bytes = out.size() - start;
  trial_ratio_ = static_cast<double>(symbol_bytes) / text.bytes.size();
  const Bytes as_block = block_encoder_.EncodeColumn(strings);
  if (as_block.size() <= symbol_bytes) {
    symbols_.reset();
    out.Truncate(start);
    out.PutByte(kBlock);
    out.Put(as_block);
  }
  block_encoder_.ReleaseMemory();
}

void ColumnEncoder::EncodeAsBlock(const Vector& column, block::ByteBuilder& out) {
  out.PutByte(kBlock);
  out.Put(block_encoder_.EncodeColumn(column));
  // Or a wide table would hold working memory for every column at once.
  block_encoder_.ReleaseMemory();
}

void ColumnEncoder::EncodeAsSymbols(const Text& text, block::ByteBuilder& out) {
  out.PutByte(kSymbols);
  block::BlockEncoder length_encoder(Codec::kNone, codecs_, pool_);
  const Bytes lengths = length_encoder.EncodeColumn(text.lengths);
  out.PutVarint(lengths.size());
  out.Put(lengths);
  out.PutVarint(text.bytes.size());
  symbols_->Write(out);
  out.Extend(sizeof(uint32_t));
  const size_t start = out.size();
  symbols_->Encode(text.bytes.bytes(), out);
  StoreUnaligned<uint32_t>(&out.bytes()[start - sizeof(uint32_t)], out.size() - start);
}

Vector DecodeColumn(Type type, int32_t row_count, Bytes encoded, Codecs& codecs, MemoryPool& pool) {
  block::ByteCursor in(encoded);
  const uint8_t form = in.TakeByte();
  if (form == kBlock) return block::DecodeColumn(type, row_count, encoded.subspan(1), codecs, pool);
  COLONNADE_CHECK_DATA(form == kSymbols && type.kind == TypeKind::kString,
                       "a cached column has an unknown form");
  return DecodeSymbols(row_count, in, codecs, pool);
}

}  // namespace colonnade::cache
