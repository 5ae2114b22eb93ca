#pragma once

#include <cstdint>

namespace colonnade::block {

// The first byte of a column.
enum class ColumnForm : uint8_t { kAllNull, kPlain, kDictionary, kWideDecimal };

// Added to the form when a validity bitmap follows.
inline constexpr uint8_t kHasNullsFlag = 0x80;

}  // namespace colonnade::block
