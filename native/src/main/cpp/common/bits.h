// Bitmaps in Arrow's order: bit i is bit i % 64 of word i / 64.
#pragma once

#include <bit>
#include <cstdint>

namespace colonnade::bits {

constexpr int64_t WordCount(int64_t bit_count) { return (bit_count + 63) / 64; }

// The lowest `count` bits, for a count of 0 to 64.
constexpr uint64_t LowMask(int count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

inline bool Test(const uint64_t* words, uint64_t index) {
  return (words[index / 64] >> (index % 64)) & 1;
}

inline void Set(uint64_t* words, uint64_t index) {
  words[index / 64] |= uint64_t{1} << (index % 64);
}

inline void Clear(uint64_t* words, uint64_t index) {
  words[index / 64] &= ~(uint64_t{1} << (index % 64));
}

inline void Assign(uint64_t* words, uint64_t index, bool value) {
  const uint64_t others = words[index / 64] & ~(uint64_t{1} << (index % 64));
  words[index / 64] = others | (uint64_t{value} << (index % 64));
}

// The set bits among the first `bit_count`.
inline int64_t Count(const uint64_t* words, int64_t bit_count) {
  int64_t count = 0;
  for (int64_t word = 0; word < bit_count / 64; ++word) count += std::popcount(words[word]);
  if (bit_count % 64 != 0) count += std::popcount(words[bit_count / 64] & LowMask(bit_count % 64));
  return count;
}

// Writes bit i as `predicate(i)`. The rest of the last word is cleared.
template <typename Predicate>
void Generate(uint64_t* words, int32_t bit_count, Predicate predicate) {
  for (int32_t first = 0; first < bit_count; first += 64) {
    const int32_t count = bit_count - first < 64 ? bit_count - first : 64;
    uint64_t word = 0;
    for (int32_t bit = 0; bit < count; ++bit)
      word |= static_cast<uint64_t>(predicate(first + bit)) << bit;
    words[first / 64] = word;
  }
}

}  // namespace colonnade::bits
