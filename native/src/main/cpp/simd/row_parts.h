// Writes columns into rows of different lengths. Row i starts at `rows + offsets[i]`.
#pragma once

#include <cstdint>
#include <span>

#include "vector/string_view.h"

namespace colonnade::simd {

// The least that ScatterStrings may overwrite after a string's padding.
inline constexpr int kMinStringOverrun = 16;

// Word k of row i is `columns[k][i]`. It reads each column up to 32 bytes past `count`.
void ScatterWords(std::span<const uint64_t* const> columns, const int32_t* offsets, int32_t count,
                  uint8_t* rows);

// Up to 64 rows of a column of strings.
struct StringRun {
  const StringView* views;
  // Which view each row has, or null for one after the other.
  const uint32_t* codes;
  // A row whose bit is clear is taken for empty.
  uint64_t valid;
  int32_t count;
};

// Puts each string at the end of its row, whose size in `row_sizes` grows. It works in fours, past
// `count`. The outputs and the result are the fields of PlacedStrings.
uint32_t PlaceStrings(const StringRun& run, uint64_t* row_sizes, const uint8_t** sources,
                      uint64_t* slots);

// One column's strings, each followed by kBufferPadding where it lies now.
struct PlacedStrings {
  const uint8_t* const* sources;
  // The offset in its row, and below it the size.
  const uint64_t* slots;
  // No size has a bit that this lacks.
  uint32_t size_bits;
};

// Pads each with zeros to 8 bytes, and may overwrite `overrun` bytes after those.
void ScatterStrings(const PlacedStrings& strings, int overrun, const int32_t* offsets,
                    int32_t count, uint8_t* rows);

}  // namespace colonnade::simd
