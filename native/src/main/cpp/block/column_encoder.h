#pragma once

#include <array>

#include "block/backoff.h"
#include "block/byte_cursor.h"
#include "block/column_form.h"
#include "vector/selection.h"
#include "vector/vector.h"

namespace colonnade::block {

// Gives some rows of one column their light encoding. The bytes of strings go to `text`, and all
// else to `numbers`. What null slots hold never shows in the result.
class ColumnEncoder {
 public:
  // The size of `scratch` for so many rows.
  static size_t ScratchBytes(int32_t count) { return RoundUp<size_t>(count, 64) * 32; }

  ColumnEncoder(const Vector& column, int32_t first, int32_t count, uint8_t* scratch,
                ByteBuilder& numbers, ByteBuilder& text);

  void Encode(Backoff& dictionary);

 private:
  void PutForm(ColumnForm form);

  template <typename T>
  void PutIntegers(const T* values, int32_t count);

  // Gives each null row the value before it, or after it at the start.
  template <typename T>
  void FillNulls(T* values) const;

  template <typename T>
  void EncodeNumbers();
  void EncodeWideDecimals();
  void EncodeStrings(Backoff& dictionary);

  // These set `codes_` and `entry_rows_`, and return how many entries there are, or 0 if too many.
  int32_t RenumberCodes();
  int32_t FindDistinctStrings(const StringView* strings);

  // The rows' strings, with empty ones for nulls.
  const StringView* FlatStrings();
  void PutDictionary(int32_t entry_count);
  void PutStrings(const StringView* strings, int32_t count);

  const Vector& column_;
  int32_t first_;
  int32_t count_;
  ByteBuilder& numbers_;
  ByteBuilder& text_;
  std::array<uint64_t, kMaxBatchRows / 64> validity_;
  int32_t null_count_ = 0;
  // Parts of the scratch, with 16, 8, 4 and 4 bytes for each row.
  uint8_t* copy_;
  uint8_t* temporary_;
  int32_t* codes_;
  int32_t* entry_rows_;
};

}  // namespace colonnade::block
