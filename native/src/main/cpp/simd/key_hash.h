// The hash of hash tables. It is unrelated to Spark's Murmur3, which has already chosen the rows
// that a task sees.
#pragma once

#include <cstdint>

namespace colonnade::simd {

inline constexpr uint64_t kFirstHashMultiplier = 0x9E3779B97F4A7C15;
inline constexpr uint64_t kSecondHashMultiplier = 0xD6E8FEB86659FD93;

// Every step can be undone, so different words never give the same result. The high bits are best.
constexpr uint64_t MixWord(uint64_t word) {
  word *= kFirstHashMultiplier;
  word ^= word >> 32;
  word *= kSecondHashMultiplier;
  return word ^ (word >> 32);
}

// hashes[i] = MixWord(seed ^ words[i])
void StartHashes(const uint64_t* words, uint64_t seed, int32_t count, uint64_t* hashes);

// hashes[i] = MixWord(hashes[i] ^ words[i])
void ExtendHashes(const uint64_t* words, int32_t count, uint64_t* hashes);

}  // namespace colonnade::simd
