#pragma once

#include <cstdint>

#include "vector/batch.h"

namespace colonnade::shuffle {

// A 64-bit hash of every bit of each row's values. Encodings, the width in which a decimal is held
// and what lies under nulls make no difference, so a retried task gets the same ones.
void FingerprintRows(const Batch& batch, uint64_t* fingerprints);

// A hash of `fingerprint` followed by `word`.
inline uint64_t ExtendFingerprint(uint64_t fingerprint, uint64_t word) {
  // Each step is a bijection, so rows that differ in one word never collide.
  uint64_t hash = (fingerprint ^ word) * 0xBF58476D1CE4E5B9u + 0x9E3779B97F4A7C15u;
  hash = (hash ^ (hash >> 32)) * 0x94D049BB133111EBu;
  return hash ^ (hash >> 29);
}

}  // namespace colonnade::shuffle
