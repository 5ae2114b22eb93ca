#include "scan/plain_values.h"

#include <algorithm>
#include <cstring>

#include "common/bits.h"
#include "scan/bit_runs.h"
#include "scan/byte_cursor.h"
#include "simd/select.h"

namespace colonnade {
namespace {

PlainValues Whole(const Buffer& buffer) { return {buffer, buffer.bytes()}; }

PlainValues DecodeBooleans(const Page& page, int32_t count, MemoryPool& pool) {
  ByteCursor in(page.values);
  Buffer bitmap;
  if (page.encoding == PageEncoding::kRle) {
    bitmap = DecodeBitRuns(in.Take(in.ReadUint32()), count, pool);
  } else {
    COLONNADE_CHECK_DATA(page.encoding == PageEncoding::kPlain,
                         "booleans have an unknown encoding");
    const Bytes packed = in.Take((int64_t{count} + 7) / 8);
    bitmap = pool.Allocate(packed.size());
    std::copy_n(packed.data(), packed.size(), bitmap.data());
  }
  const Buffer bytes = pool.AllocateValues<int8_t>(count);
  simd::BitsToBytes(bitmap.as<uint64_t>(), count, bytes.as<int8_t>());
  return Whole(bytes);
}

PlainValues JoinByteStreams(Bytes streams, int32_t count, int32_t width, MemoryPool& pool) {
  COLONNADE_CHECK_DATA(width > 0 && std::ssize(streams) == int64_t{count} * width,
                       "byte streams don't match their page's row count");
  const Buffer values = pool.Allocate(streams.size());
  for (int64_t byte = 0; byte < width; ++byte) {
    const uint8_t* stream = streams.data() + byte * count;
    uint8_t* out = values.data() + byte;
    for (int64_t i = 0; i < count; ++i) out[i * width] = stream[i];
  }
  return Whole(values);
}

// T is unsigned, because the sums wrap around.
template <typename T>
Buffer DecodeDeltas(ByteCursor& in, int32_t count, MemoryPool& pool) {
  const uint64_t block_size = in.ReadVarint();
  const uint64_t miniblocks = in.ReadVarint();
  COLONNADE_CHECK_DATA(block_size <= INT32_MAX && miniblocks > 0 && block_size >= miniblocks &&
                           block_size / miniblocks % 8 == 0,
                       "delta blocks have an impossible size");
  COLONNADE_CHECK_DATA(in.ReadVarint() == static_cast<uint64_t>(count),
                       "deltas don't match their page's row count");
  // Before anything is allocated: a block takes a byte for its least delta, and one for each width.
  COLONNADE_CHECK_DATA(
      static_cast<uint64_t>(count) <= 1 + in.rest().size() / (1 + miniblocks) * block_size,
      "a page has too few deltas for its row count");
  const auto miniblock_size = static_cast<int64_t>(block_size / miniblocks);
  Buffer values = pool.AllocateValues<T>(count);
  T* out = values.as<T>();
  T value = in.ReadZigzag();
  *out++ = value;
  for (int64_t left = count - 1; left > 0;) {
    const T min_delta = in.ReadZigzag();
    for (const uint8_t width : in.Take(miniblocks)) {
      if (left == 0) break;
      COLONNADE_CHECK_DATA(width <= 64, "a delta has over 64 bits");
      const int64_t part = std::min(left, miniblock_size);
      const Bytes packed = in.Take(miniblock_size * width / 8);
      const uint64_t mask = bits::LowMask(width);
      for (int64_t i = 0, bit = 0; i < part; ++i, bit += width) {
        const UInt128 word = LoadUnaligned<UInt128>(packed.data() + bit / 8) >> (bit % 8);
        value += min_delta + static_cast<T>(word & mask);
        *out++ = value;
      }
      left -= part;
    }
  }
  return values;
}

// Each value starts with some bytes of the one before, if `has_prefixes`.
PlainValues DecodeDeltaByteArrays(ByteCursor in, int32_t count, bool has_prefixes, int32_t width,
                                  MemoryPool& pool) {
  Buffer prefix_buffer = has_prefixes ? DecodeDeltas<uint32_t>(in, count, pool) : Buffer();
  const Buffer suffix_buffer = DecodeDeltas<uint32_t>(in, count, pool);
  if (!has_prefixes) prefix_buffer = pool.AllocateZeroed(count * sizeof(uint32_t));
  const auto* prefixes = prefix_buffer.as<uint32_t>();
  const auto* suffixes = suffix_buffer.as<uint32_t>();
  const int length_bytes = width == 0 ? sizeof(uint32_t) : 0;

  uint64_t total_bytes = 0;
  int64_t length = 0;
  ByteCursor check = in;
  for (int32_t i = 0; i < count; ++i) {
    COLONNADE_CHECK_DATA(prefixes[i] <= length, "a prefix is longer than the value before it");
    length = prefixes[i] + check.Take(suffixes[i]).size();
    COLONNADE_CHECK_DATA(width == 0 || length == width, "a value hasn't its column's fixed length");
    total_bytes += length_bytes + length;
  }

  const Buffer values = pool.Allocate(total_bytes);
  uint8_t* out = values.data();
  const uint8_t* previous = out;
  for (int32_t i = 0; i < count; ++i) {
    if (width == 0) StoreUnaligned<uint32_t>(out, prefixes[i] + suffixes[i]);
    uint8_t* value = out + length_bytes;
    out = std::copy_n(previous, prefixes[i], value);
    out = std::copy_n(in.Take(suffixes[i]).data(), suffixes[i], out);
    previous = value;
  }
  return Whole(values);
}

}  // namespace

int32_t PlainWidth(const StoredType& stored) {
  const int32_t widths[] = {1, 4, 8, 12, 4, 8, 0, stored.fixed_length};
  return widths[static_cast<int>(stored.type)];
}

PlainValues ToPlainValues(const Page& page, int32_t count, const StoredType& stored,
                          MemoryPool& pool) {
  if (stored.type == ParquetType::kBoolean) return DecodeBooleans(page, count, pool);
  const int32_t width = PlainWidth(stored);
  const bool is_bytes = stored.type >= ParquetType::kByteArray;
  ByteCursor in(page.values);
  switch (page.encoding) {
    case PageEncoding::kPlain:
      in.Take(int64_t{count} * (width == 0 ? sizeof(uint32_t) : width));
      return {page.buffer, page.values};
    case PageEncoding::kByteStreamSplit:
      return JoinByteStreams(page.values, count, width, pool);
    case PageEncoding::kDeltaBinaryPacked:
      if (stored.type == ParquetType::kInt32) return Whole(DecodeDeltas<uint32_t>(in, count, pool));
      if (stored.type == ParquetType::kInt64) return Whole(DecodeDeltas<uint64_t>(in, count, pool));
      break;
    case PageEncoding::kDeltaLengthByteArray:
    case PageEncoding::kDeltaByteArray:
      if (!is_bytes) break;
      return DecodeDeltaByteArrays(in, count, page.encoding == PageEncoding::kDeltaByteArray, width,
                                   pool);
    default:
      break;
  }
  ThrowCorruptData("a page has an encoding that its type can't have");
}

}  // namespace colonnade
