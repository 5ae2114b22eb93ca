// Spark's Murmur3_x86_32, a value at a time. Each hash is the seed of the next, and rows whose bit
// in `validity` is clear keep theirs. `validity` may be null.
#pragma once

#include <cstdint>

#include "simd/operand.h"

namespace colonnade::simd {

// T is int8_t, int16_t, int32_t, int64_t, float or double. Narrow integers hash as ints, -0.0 as
// 0.0, and every NaN as Java's own.
template <typename T>
void MixMurmur3(Operand<T> values, const uint64_t* validity, int32_t count, int32_t* hashes);

// Spark mixes each byte after the last whole word by itself, sign and all.
int32_t Murmur3OfBytes(const uint8_t* bytes, uint32_t size, int32_t seed);

// hashes[i] = Spark's pmod(hashes[i], divisor), for a positive divisor.
void PositiveModulo(int32_t* hashes, int32_t count, int32_t divisor);

}  // namespace colonnade::simd
