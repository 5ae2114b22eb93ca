#pragma once

#include <cstddef>
#include <cstdint>

#include "common/bytes.h"

namespace colonnade {

// Zstd reaches this on a run of one byte, and the other codecs never do.
inline constexpr uint64_t kMaxCompressionRatio = 1 << 15;

// Raw blocks with no framing. The numbers are the ordinals of dev.colonnade.engine.Codec.
enum class Codec : uint8_t { kNone, kLz4, kZstd, kSnappy };

// Compression for blocks and Parquet pages alike. Thread-safe. Codec::kNone isn't accepted.
class Codecs {
 public:
  virtual ~Codecs() = default;

  // Enough room for what any codec makes of `bytes`.
  static constexpr size_t MaxCompressedSize(size_t bytes) { return bytes + bytes / 6 + 128; }

  // `out` holds at least MaxCompressedSize. Returns the bytes written.
  virtual size_t Compress(Codec codec, Bytes in, MutableBytes out) = 0;

  // Throws CorruptDataError unless `in` decompresses to exactly the size of `out`.
  virtual void Decompress(Codec codec, Bytes in, MutableBytes out) = 0;
};

}  // namespace colonnade
