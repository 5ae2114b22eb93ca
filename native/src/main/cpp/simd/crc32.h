#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace colonnade::simd {

// zlib's CRC-32 of each of `sums.size()` consecutive chunks. Hadoop's chunks are 512 bytes, so
// short that a library call spends as long on each one's ends as on its middle. Returns false, and
// does nothing, unless the CPU multiplies without carries and a chunk is a multiple of 64 bytes.
bool Crc32OfChunks(const uint8_t* bytes, size_t chunk_bytes, std::span<uint32_t> sums);

}  // namespace colonnade::simd
