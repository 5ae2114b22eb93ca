#pragma once

#include <span>
#include <vector>

#include "block/backoff.h"
#include "block/byte_cursor.h"
#include "host/codecs.h"
#include "vector/batch.h"

namespace colonnade::block {

// Rows of flat or dictionary vectors, which may be longer than a batch's.
struct RowRange {
  std::span<const Vector> columns;
  int32_t first;
  int32_t count;
};

// How many of the leading rows take about `max_bytes` when flat: from 1 to kMaxBatchRows.
int32_t RowsWithin(const RowRange& rows, int64_t max_bytes);

// Writes the format of docs/block-format.md. It learns what pays for each column, so keep one for
// each stream of like rows. What it returns is valid until its next call. One thread at a time.
class BlockEncoder {
 public:
  // `codec` may be kNone, which leaves the light encodings.
  BlockEncoder(Codec codec, Codecs& codecs, MemoryPool& pool);

  // One or more whole blocks, for a BlockReader.
  Bytes Encode(const Batch& batch);

  // One block, of 1 to kMaxBatchRows rows.
  Bytes Encode(const RowRange& rows);

  // One column of a batch, with no header or checksum, for DecodeColumn.
  Bytes EncodeColumn(const Vector& column);

  // Frees the working memory, which is a few times the size of the largest block so far.
  void ReleaseMemory();

 private:
  // Bytes that are compressed together.
  struct Section {
    ByteBuilder bytes;
    Backoff compression;
  };

  void AppendBlock(const RowRange& rows);
  void AppendBody(const RowRange& rows);
  void AppendSection(Section& section);

  Codec codec_;
  Codecs& codecs_;
  MemoryPool& pool_;
  Section numbers_;
  Section text_;
  ByteBuilder out_;
  Buffer scratch_;
  // One for each column.
  std::vector<Backoff> dictionaries_;
};

}  // namespace colonnade::block
