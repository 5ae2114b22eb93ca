// Spark's Murmur3Hash, bit for bit: SQL's hash(), and what places rows in partitions and buckets.
#pragma once

#include <cstdint>
#include <span>

#include "vector/batch.h"

namespace colonnade {

inline constexpr int32_t kSparkHashSeed = 42;

// Replaces each row's hash with that of its value, seeded by the old one. A null changes nothing.
// `column` has any encoding and at most kMaxBatchRows rows, and `hashes` has room for them rounded
// up to 64. Strings are hashed as bytes, which is wrong for nested values and for collations.
void MixSparkHash(Type type, const Vector& column, int32_t* hashes);

// The hash of the `keys` columns of each row, from kSparkHashSeed.
void SparkHash(const Schema& schema, const Batch& batch, std::span<const int> keys,
               int32_t* hashes);

}  // namespace colonnade
