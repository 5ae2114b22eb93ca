#include "scan/page_reader.h"

#include <algorithm>
#include <cstring>

#include "scan/byte_cursor.h"
#include "scan/page_decompression.h"

namespace colonnade {
namespace {

// Enough for all headers but those with long statistics.
constexpr int64_t kUsualHeaderBytes = 256;

// Thrift's own limit for a message.
constexpr int64_t kMaxHeaderBytes = 100 * kMiB;

// Old writers left the dictionary page's header out of the chunk's size.
constexpr int64_t kUncountedBytes = 100;

// Some writers misstate a chunk's uncompressed size, so a page up to this is believed anyway.
constexpr int64_t kPlausiblePageBytes = 4 * kMiB;

}  // namespace

PageReader::PageReader(const OperatorContext& context, FileReader& file, const ColumnChunk& chunk)
    : context_(context),
      source_(file.source()),
      chunk_(chunk),
      window_(file, chunk, context.pool),
      next_offset_(chunk.offset) {}

void PageReader::Seek(int64_t row) {
  while (row >= end_row_) {
    context_.task.CheckCancelled();
    const Location page = ReadHeader();
    next_offset_ = page.body_offset + page.header.compressed_bytes;
    if (page.header.type == PageType::kDictionary) {
      COLONNADE_CHECK_DATA(!dictionary_, "a column chunk has two dictionaries");
      dictionary_ = page;
    } else if (page.header.type == PageType::kData || page.header.type == PageType::kDataV2) {
      current_ = page;
      begin_row_ = end_row_;
      end_row_ += page.header.value_count;
      COLONNADE_CHECK_DATA(end_row_ <= chunk_.entry_count,
                           "a page has more values than its column chunk");
    }
  }
}

PageReader::Location PageReader::ReadHeader() {
  const int64_t chunk_rest = chunk_.offset + chunk_.compressed_bytes - next_offset_;
  const int64_t limit = chunk_rest + kUncountedBytes;
  COLONNADE_CHECK_DATA(limit > 0, "a column chunk has fewer rows than its row group");
  // A header doesn't state its size, so a failure may only mean that more must be read.
  int64_t size = std::min(chunk_rest > 0 ? chunk_rest : limit, kUsualHeaderBytes);
  PageHeader header;
  while (true) {
    const Bytes bytes = window_.Fetch(next_offset_, size, /*read_ahead=*/false);
    try {
      header = ParsePageHeader(bytes);
      break;
    } catch (const CorruptDataError&) {
      if (std::ssize(bytes) < size || size >= std::min(limit, kMaxHeaderBytes)) throw;
      size = std::min(size * 4, limit);
    }
  }
  COLONNADE_CHECK_DATA(
      int64_t{header.header_bytes} + header.compressed_bytes <= limit &&
          header.uncompressed_bytes <= std::max(chunk_.uncompressed_bytes, kPlausiblePageBytes),
      "a page is larger than its column chunk");
  return {header, next_offset_ + header.header_bytes};
}

Page PageReader::Load() {
  Page page = Load(current_);
  const PageHeader& header = current_.header;
  ByteCursor in(page.values);
  if (header.type == PageType::kDataV2) {
    page.repetition_levels = in.Take(header.repetition_level_bytes);
    page.definition_levels = in.Take(header.definition_level_bytes);
  } else if (chunk_.nullable) {
    COLONNADE_CHECK_DATA(header.level_encoding == PageEncoding::kRle,
                         "definition levels aren't encoded in runs");
    if (chunk_.repeated) page.repetition_levels = in.Take(in.ReadUint32());
    page.definition_levels = in.Take(in.ReadUint32());
  }
  page.values = in.rest();
  return page;
}

Page PageReader::LoadDictionary() {
  if (!dictionary_) ThrowCorruptData("a page refers to a dictionary that isn't there");
  return Load(*dictionary_);
}

Page PageReader::Load(const Location& location) {
  const PageHeader& header = location.header;
  const Bytes fetched =
      window_.Fetch(location.body_offset, header.compressed_bytes, /*read_ahead=*/true);
  COLONNADE_CHECK_DATA(std::ssize(fetched) >= header.compressed_bytes, "the file ends in a page");
  ByteCursor in(fetched.first(header.compressed_bytes));
  const Bytes levels =
      in.Take(int64_t{header.repetition_level_bytes} + header.definition_level_bytes);
  const ParquetCodec codec = header.is_compressed ? chunk_.codec : ParquetCodec::kUncompressed;
  const size_t size =
      codec == ParquetCodec::kUncompressed ? header.compressed_bytes : header.uncompressed_bytes;
  COLONNADE_CHECK_DATA(levels.size() <= size, "a page is smaller than its levels");
  COLONNADE_CHECK_DATA(size - levels.size() <= in.rest().size() * kMaxCompressionRatio,
                       "a page claims more bytes than any codec could have packed in it");

  Page page{header.encoding, header.value_count, context_.pool.Allocate(size)};
  std::copy_n(levels.data(), levels.size(), page.buffer.data());
  DecompressPage(context_.task.codecs(), source_, codec, in.rest(),
                 page.buffer.bytes().subspan(levels.size()));
  page.values = page.buffer.bytes();
  return page;
}

}  // namespace colonnade
