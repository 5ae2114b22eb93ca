#include "scan/page_decompression.h"

#include <cstring>

#include "scan/byte_cursor.h"
#include "simd/snappy.h"

namespace colonnade {
namespace {

// An LZ4 block doesn't state its size, so this adds up its sequences.
uint64_t Lz4BlockSize(Bytes block) {
  constexpr uint64_t kMinMatchBytes = 4;
  ByteCursor in(block);
  const auto read_length = [&](uint64_t length) {
    for (uint8_t more = length == 15 ? 255 : 0; more == 255; length += more) more = in.ReadByte();
    return length;
  };
  uint64_t size = 0;
  while (true) {
    const uint8_t token = in.ReadByte();
    size += in.Take(read_length(token >> 4)).size();
    if (in.rest().empty()) return size;
    in.Take(2);
    size += read_length(token & 15) + kMinMatchBytes;
  }
}

// Each frame is its decompressed size and then blocks, each after its compressed size.
void DecompressHadoopLz4(Codecs& codecs, Bytes frames, MutableBytes out) {
  ByteCursor in(frames);
  while (!out.empty()) {
    uint64_t frame_bytes = __builtin_bswap32(in.ReadUint32());
    COLONNADE_CHECK_DATA(frame_bytes <= out.size(), "an LZ4 frame is larger than its page");
    while (frame_bytes > 0) {
      const Bytes block = in.Take(__builtin_bswap32(in.ReadUint32()));
      const uint64_t size = in.rest().empty() ? frame_bytes : Lz4BlockSize(block);
      COLONNADE_CHECK_DATA(size <= frame_bytes, "an LZ4 block is larger than its frame");
      codecs.Decompress(Codec::kLz4, block, out.first(size));
      out = out.subspan(size);
      frame_bytes -= size;
    }
  }
}

}  // namespace

void DecompressPage(Codecs& codecs, ScanSource& source, ParquetCodec codec, Bytes in,
                    MutableBytes out) {
  if (out.empty()) return;
  COLONNADE_CHECK_DATA(!in.empty(), "a page is empty");
  switch (codec) {
    case ParquetCodec::kUncompressed:
      COLONNADE_CHECK_DATA(in.size() == out.size(), "an uncompressed page has two sizes");
      std::memcpy(out.data(), in.data(), out.size());
      return;
    case ParquetCodec::kSnappy:
      return simd::DecompressSnappy(in, out);
    case ParquetCodec::kGzip:
      COLONNADE_CHECK_DATA(source.Gunzip(in, out), "gzip bytes are damaged");
      return;
    case ParquetCodec::kHadoopLz4:
      return DecompressHadoopLz4(codecs, in, out);
    case ParquetCodec::kZstd:
      return codecs.Decompress(Codec::kZstd, in, out);
    case ParquetCodec::kLz4Raw:
      return codecs.Decompress(Codec::kLz4, in, out);
  }
  ThrowInternalError("the host passes only codecs that the engine has", __func__);
}

}  // namespace colonnade
