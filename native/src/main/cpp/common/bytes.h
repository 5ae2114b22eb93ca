#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace colonnade {

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

using Int128 = __int128;
using UInt128 = unsigned __int128;

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;

template <typename T>
constexpr T RoundUp(T value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

template <typename T>
T LoadUnaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void StoreUnaligned(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

}  // namespace colonnade
