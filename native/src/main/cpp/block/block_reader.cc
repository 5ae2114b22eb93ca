#include "block/block_reader.h"

#include <bit>

#include "block/column_decoder.h"
#include "vector/string_heap.h"

namespace colonnade::block {
namespace {

// A part of a block's body, as it is stored.
struct Section {
  size_t plain_bytes;
  Codec codec;
  Bytes stored;

  static Section Take(ByteCursor& body) {
    Section section{.plain_bytes = body.TakeVarint(), .codec = Codec{body.TakeByte()}};
    COLONNADE_CHECK_DATA(section.codec <= Codec::kSnappy, "a block has an unknown codec");
    section.stored =
        body.Take(section.codec == Codec::kNone ? section.plain_bytes
                                                : LoadUnaligned<uint32_t>(body.Take(4).data()));
    COLONNADE_CHECK_DATA(section.plain_bytes <= INT32_MAX &&
                             section.plain_bytes <= section.stored.size() * kMaxCompressionRatio &&
                             (section.plain_bytes > 0 || section.codec == Codec::kNone),
                         "a block claims an impossible size");
    return section;
  }

  Bytes Unpack(Codecs& codecs, uint8_t* out) const {
    if (codec == Codec::kNone) {
      std::copy_n(stored.data(), stored.size(), out);
    } else {
      codecs.Decompress(codec, stored, {out, plain_bytes});
    }
    return {out, plain_bytes};
  }
};

// Builds one batch from the bodies of blocks.
class BatchDecoder {
 public:
  BatchDecoder(std::span<const Type> types, int32_t capacity, const uint64_t* wanted,
               Codecs& codecs, MemoryPool& pool)
      : codecs_(codecs), numbers_(pool), text_(pool) {
    columns_.reserve(types.size());
    for (const Type& type : types) columns_.emplace_back(type, capacity, wanted, pool);
  }

  void Append(int32_t count, Bytes body_bytes) {
    ByteCursor body(body_bytes);
    const Section number_section = Section::Take(body);
    const Section text_section = Section::Take(body);
    numbers_.Truncate(0);
    ByteCursor numbers(
        number_section.codec == Codec::kNone
            ? number_section.stored
            : number_section.Unpack(codecs_, numbers_.Extend(number_section.plain_bytes)));
    ByteCursor text(text_section.Unpack(codecs_, text_.Allocate(text_section.plain_bytes)));
    for (ColumnDecoder& column : columns_) column.Append(count, numbers, text);
    COLONNADE_CHECK_DATA(body.at_end() && numbers.at_end() && text.at_end(),
                         "a block is longer than its contents");
    row_count_ += count;
    text_bytes_ += text_section.plain_bytes;
  }

  Batch Finish() && {
    Batch batch{.row_count = row_count_};
    batch.columns.reserve(columns_.size());
    for (ColumnDecoder& column : columns_)
      batch.columns.push_back(std::move(column).Finish(text_.buffers()));
    return batch;
  }

  int32_t row_count() const { return row_count_; }
  int64_t text_bytes() const { return text_bytes_; }

 private:
  Codecs& codecs_;
  std::vector<ColumnDecoder> columns_;
  ByteBuilder numbers_;
  StringHeap text_;
  int32_t row_count_ = 0;
  int64_t text_bytes_ = 0;
};

int64_t FixedRowBytes(const Schema& schema) {
  int64_t bytes = 0;
  for (const Type& type : schema) bytes += WidthInBytes(type.physical());
  return std::max<int64_t>(bytes, 1);
}

}  // namespace

Vector DecodeColumn(Type type, int32_t row_count, Bytes encoded, Codecs& codecs, MemoryPool& pool,
                    const uint64_t* wanted) {
  COLONNADE_CHECK_DATA(row_count >= 1 && row_count <= kMaxBatchRows,
                       "a column's size is out of range");
  BatchDecoder decoder({&type, 1}, row_count, wanted, codecs, pool);
  decoder.Append(row_count, encoded);
  return std::move(std::move(decoder).Finish().columns[0]);
}

BlockReader::BlockReader(Schema schema, std::unique_ptr<ByteSource> source, Codecs& codecs,
                         MemoryPool& pool, int64_t batch_bytes)
    : schema_(std::move(schema)),
      source_(std::move(source)),
      codecs_(codecs),
      pool_(pool),
      batch_bytes_(batch_bytes),
      batch_rows_(std::min<int64_t>(batch_bytes / FixedRowBytes(schema_), kMaxBatchRows)) {}

std::optional<Batch> BlockReader::Next() {
  if (!PeekHeader()) return std::nullopt;
  const int32_t capacity = std::max<int32_t>(batch_rows_, header_.row_count);
  const int64_t row_bytes = FixedRowBytes(schema_);
  BatchDecoder decoder(schema_, capacity, nullptr, codecs_, pool_);
  ByteBuilder stored(pool_);
  const auto next_block_fits = [&] {
    const int64_t row_count = decoder.row_count() + header_.row_count;
    // The next block's text is guessed from the rows so far.
    const int64_t text_bytes = decoder.text_bytes() * row_count / decoder.row_count();
    return row_count <= capacity && row_count * row_bytes + text_bytes <= batch_bytes_;
  };
  do {
    stored.Truncate(0);
    const MutableBytes body(stored.Extend(header_.body_bytes), header_.body_bytes);
    COLONNADE_CHECK_DATA(source_->Read(body) == body.size(), "the bytes end inside a block");
    header_.VerifyBody(body);
    decoder.Append(header_.row_count, body);
    has_header_ = false;
  } while (decoder.row_count() < capacity && PeekHeader() && next_block_fits());
  return std::move(decoder).Finish();
}

bool BlockReader::PeekHeader() {
  if (has_header_ || source_ == nullptr) return has_header_;
  const size_t size = source_->Read({reinterpret_cast<uint8_t*>(&header_), sizeof(header_)});
  if (size == 0) {
    source_.reset();
    return false;
  }
  COLONNADE_CHECK_DATA(size == sizeof(header_), "the bytes end inside a block's header");
  header_.Verify();
  has_header_ = true;
  return true;
}

size_t MemorySource::Read(MutableBytes out) {
  const size_t count = std::min(out.size(), rest_.size());
  std::copy_n(rest_.data(), count, out.data());
  rest_ = rest_.subspan(count);
  return count;
}

}  // namespace colonnade::block
