#include "scan/bit_runs.h"

#include <algorithm>

#include "common/bits.h"
#include "simd/run_decoder.h"

namespace colonnade {
namespace {

// The 64 bits from `first` on, which may reach into a Buffer's padding.
uint64_t LoadBits(const uint8_t* bitmap, int64_t first) {
  return static_cast<uint64_t>(LoadUnaligned<UInt128>(bitmap + first / 8) >> (first % 8));
}

}  // namespace

Buffer DecodeBitRuns(Bytes runs, int32_t count, MemoryPool& pool) {
  // Checked first, so that a false count allocates nothing.
  simd::RunCursor(runs, 1).Skip(count);
  Buffer bitmap = pool.AllocateZeroed(bits::WordCount(count) * 8);
  auto* words = bitmap.as<uint64_t>();
  simd::RunCursor cursor(runs, 1);
  for (int32_t bit = 0; bit < count;) {
    const int32_t part = cursor.Available(std::min(count - bit, 64 - bit % 64));
    const uint64_t source = cursor.packed != nullptr ? LoadBits(cursor.packed, cursor.packed_index)
                                                     : -uint64_t{cursor.repeated_value == 1};
    words[bit / 64] |= (source & bits::LowMask(part)) << (bit % 64);
    cursor.Advance(part);
    bit += part;
  }
  return bitmap;
}

bool IsRunOfOnes(Bytes runs, int32_t count) {
  simd::RunCursor cursor(runs, 1);
  return cursor.Available(count) == count && cursor.packed == nullptr && cursor.repeated_value == 1;
}

int32_t CountBits(const Buffer& bitmap, int32_t first, int32_t count) {
  const uint64_t* words = bitmap.as<uint64_t>() + first / 64;
  return bits::Count(words, int64_t{first % 64} + count) - bits::Count(words, first % 64);
}

Buffer SliceBits(const Buffer& bitmap, int32_t first, int32_t count, MemoryPool& pool) {
  Buffer slice = pool.Allocate(bits::WordCount(count) * 8);
  for (int64_t word = 0; word < bits::WordCount(count); ++word)
    slice.as<uint64_t>()[word] = LoadBits(bitmap.data(), first + word * 64);
  return slice;
}

}  // namespace colonnade
