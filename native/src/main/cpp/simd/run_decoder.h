// Parquet's hybrid of repeated and bit-packed runs, which holds dictionary codes, definition levels
// and booleans.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/bytes.h"
#include "common/error.h"

namespace colonnade::simd {

// A position in a sequence of runs. It borrows the bytes, which lie in a Buffer, so that loads may
// reach into the padding.
struct RunCursor {
  RunCursor() = default;
  RunCursor(Bytes runs, int width)
      : next(runs.data()), end(runs.data() + runs.size()), bit_width(width) {
    COLONNADE_CHECK_DATA(width <= 32, "a bit width is above 32");
  }

  // Moves to a run that has values left, unless this one has, and returns how many of `wanted` it
  // can give.
  [[gnu::always_inline]] int32_t Available(int32_t wanted) {
    while (remaining == 0) StartRun();
    return static_cast<int32_t>(std::min<int64_t>(remaining, wanted));
  }

  void Advance(int32_t count) {
    remaining -= count;
    packed_index += count;
  }

  void Skip(int32_t count) {
    while (count > 0) {
      const int32_t part = Available(count);
      Advance(part);
      count -= part;
    }
  }

  const uint8_t* next = nullptr;
  const uint8_t* end = nullptr;
  int bit_width = 0;
  int64_t remaining = 0;
  // The start of the current run if it is bit-packed, or else null.
  const uint8_t* packed = nullptr;
  int64_t packed_index = 0;
  uint32_t repeated_value = 0;

 private:
  [[gnu::always_inline]] void StartRun() {
    uint64_t header = 0;
    for (int shift = 0;; shift += 7) {
      COLONNADE_CHECK_DATA(next < end && shift < 35, "a page has fewer values than it claims");
      header |= uint64_t{*next & 0x7Fu} << shift;
      if (*next++ < 0x80) break;
    }
    const auto length = static_cast<int64_t>(header >> 1);
    if (header & 1) {
      packed = next;
      packed_index = 0;
      remaining = length * 8;
      if (length * bit_width <= end - next) {
        next += length * bit_width;
      } else {
        // Some writers leave out the bytes that would only pad the last group.
        remaining = (end - next) * 8 / bit_width;
        next = end;
      }
    } else {
      const int value_bytes = (bit_width + 7) / 8;
      COLONNADE_CHECK_DATA(value_bytes <= end - next, "a run has no value");
      packed = nullptr;
      remaining = length;
      repeated_value = LoadUnaligned<uint32_t>(next) & ((uint64_t{1} << 8 * value_bytes) - 1);
      next += value_bytes;
    }
  }
};

// Decodes the next `count` values. It may overwrite 16 values after them.
void DecodeRuns(RunCursor& cursor, int32_t count, uint32_t* out);

// The largest of exactly `count` values, or 0.
uint32_t MaxCode(const uint32_t* codes, int32_t count);

}  // namespace colonnade::simd
