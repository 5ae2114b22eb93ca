// One column of one chunk: the block format's encoding of it, or for text perhaps symbols, which
// decode several times as fast as LZ4 or Zstd of the same size.
#pragma once

#include <memory>

#include "block/block_encoder.h"
#include "cache/symbol_table.h"
#include "vector/selection.h"

namespace colonnade::cache {

// Learns what pays for one column of one partition. One thread at a time.
class ColumnEncoder {
 public:
  ColumnEncoder(Type type, Codecs& codecs, MemoryPool& pool);

  void Encode(const Vector& column, block::ByteBuilder& out);

 private:
  // Strings end to end, and their lengths, which carry the nulls.
  struct Text {
    Buffer bytes;
    Vector lengths;
  };

  Text Concatenate(const Vector& strings, size_t text_bytes);

  // Encodes both ways, keeps the better, and remembers which that was.
  void EncodeByTrial(const Vector& strings, const Text& text, block::ByteBuilder& out);
  void EncodeAsBlock(const Vector& column, block::ByteBuilder& out);
  void EncodeAsSymbols(const Text& text, block::ByteBuilder& out);

  Codecs& codecs_;
  MemoryPool& pool_;
  block::BlockEncoder block_encoder_;
  // Present while symbols are the better way.
  std::unique_ptr<SymbolTable> symbols_;
  // Encoded bytes for each byte of text, at the last trial.
  double trial_ratio_ = 0;
  int chunks_until_trial_ = 0;
};

// All `wanted.size()` rows, of which the others may hold anything that a null slot may. The result
// doesn't point into `encoded`. Throws CorruptDataError.
Vector DecodeColumn(Type type, const Selection& wanted, Bytes encoded, Codecs& codecs,
                    MemoryPool& pool);

}  // namespace colonnade::cache
