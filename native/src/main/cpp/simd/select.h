// Kernels that pick rows.
#pragma once

#include <array>
#include <cstdint>

namespace colonnade::simd {

// For each byte, the positions of its set bits. Highway's Compress would do, but GCC copies its
// table to the stack at every call.
inline constexpr auto kSetBitPositions = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// Writes the positions of the set bits, in order, and returns their number. `out` needs room for
// `word_count * 64 + 16` values.
int32_t BitsToIndices(const uint64_t* words, int32_t word_count, uint32_t* out);

// out[i] = values[indices[i]], for values of 1, 2, 4, 8 or 16 bytes. It touches exactly `count`
// indices and outputs.
void Gather(int value_bytes, const void* values, const uint32_t* indices, int32_t count, void* out);

// Sets bit i where bytes[i] isn't zero.
void BytesToBits(const int8_t* bytes, int32_t count, uint64_t* out);

// Sets out[i] to bit i, as 0 or 1.
void BitsToBytes(const uint64_t* words, int32_t count, int8_t* out);

}  // namespace colonnade::simd
