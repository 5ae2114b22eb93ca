// Intrinsics, because Highway is built without carry-less multiplication to keep its baseline low.
#include "simd/crc32.h"

#include <immintrin.h>

namespace colonnade::simd {
namespace {

// Moves 128 bits of the message forward, by the distance that `powers` of x stand for.
[[gnu::target("pclmul")]] inline __m128i Fold(__m128i bits, __m128i powers, __m128i onto) {
  return _mm_clmulepi64_si128(bits, powers, 0x00) ^ _mm_clmulepi64_si128(bits, powers, 0x11) ^ onto;
}

[[gnu::target("pclmul")]] uint32_t Crc32(const uint8_t* bytes, size_t size) {
  // Powers of x modulo the polynomial, bit-reflected.
  const __m128i by_512 = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
  const __m128i by_128 = _mm_set_epi64x(0x0ccaa009e, 0x1751997d0);
  const __m128i by_64 = _mm_set_epi64x(0, 0x163cd6124);
  const __m128i reciprocal_and_polynomial = _mm_set_epi64x(0x1f7011641, 0x1db710641);
  const __m128i low_32 = _mm_set_epi32(0, 0, 0, -1);

  const auto load = [bytes](size_t word) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes) + word);
  };
  __m128i a = load(0) ^ low_32;
  __m128i b = load(1);
  __m128i c = load(2);
  __m128i d = load(3);
  for (size_t word = 4; word < size / 16; word += 4) {
    a = Fold(a, by_512, load(word));
    b = Fold(b, by_512, load(word + 1));
    c = Fold(c, by_512, load(word + 2));
    d = Fold(d, by_512, load(word + 3));
  }
  __m128i rest = Fold(Fold(Fold(a, by_128, b), by_128, c), by_128, d);
  rest = _mm_clmulepi64_si128(rest, by_128, 0x10) ^ _mm_srli_si128(rest, 8);
  rest = _mm_clmulepi64_si128(rest & low_32, by_64, 0x00) ^ _mm_srli_si128(rest, 4);
  // Barrett's reduction of the last 64 bits.
  const __m128i quotient = _mm_clmulepi64_si128(rest & low_32, reciprocal_and_polynomial, 0x10);
  rest ^= _mm_clmulepi64_si128(quotient & low_32, reciprocal_and_polynomial, 0x00);
  return ~static_cast<uint32_t>(_mm_extract_epi32(rest, 1));
}

}  // namespace

bool Crc32OfChunks(const uint8_t* bytes, size_t chunk_bytes, std::span<uint32_t> sums) {
  if (!__builtin_cpu_supports("pclmul") || chunk_bytes == 0 || chunk_bytes % 64 != 0) return false;
  for (size_t chunk = 0; chunk < sums.size(); ++chunk)
    sums[chunk] = Crc32(bytes + chunk * chunk_bytes, chunk_bytes);
  return true;
}

}  // namespace colonnade::simd
