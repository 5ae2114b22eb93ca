#include "vector/arrow_export.h"

#include <cstring>

namespace colonnade {
namespace {

template <typename Offset>
void ExportStrings(const Vector& column, const ArrowBuffers& out) {
  const ValueReader<StringView> strings = column.reader<StringView>();
  Offset* offsets = reinterpret_cast<Offset*>(out.offsets) + out.first_row;
  for (int32_t row = 0; row < column.size; ++row) {
    const uint32_t size = column.IsNull(row) ? 0 : strings[row].size();
    if (size > 0) std::memcpy(out.values + offsets[row], strings[row].data(), size);
    offsets[row + 1] = offsets[row] + size;
  }
}

}  // namespace

int64_t ArrowStringBytes(const Vector& strings) {
  const ValueReader<StringView> values = strings.reader<StringView>();
  int64_t bytes = 0;
  for (int32_t row = 0; row < strings.size; ++row)
    bytes += strings.IsNull(row) ? 0 : values[row].size();
  return bytes;
}

void ExportToArrow(Type type, const Vector& column, const ArrowBuffers& out) {
  const auto or_bits = [&](uint8_t* bitmap, auto eight_bits_from) {
    for (int32_t row = 0; row < column.size; row += 8) {
      const int32_t place = out.first_row + row;
      const uint32_t shifted =
          (eight_bits_from(row) & bits::LowMask(std::min(8, column.size - row))) << place % 8;
      bitmap[place / 8] |= shifted;
      if (shifted > UINT8_MAX) bitmap[place / 8 + 1] |= shifted >> 8;
    }
  };
  or_bits(out.validity, [&](int32_t row) -> uint8_t {
    return column.validity ? column.validity.data()[row / 8] : UINT8_MAX;
  });

  if (out.values == nullptr) return;
  if (type.kind == TypeKind::kString) {
    out.has_64_bit_offsets ? ExportStrings<int64_t>(column, out)
                           : ExportStrings<int32_t>(column, out);
  } else if (type.kind == TypeKind::kBoolean) {
    or_bits(out.values, [&](int32_t row) {
      uint8_t flags = 0;
      for (int bit = 0; bit < 8; ++bit) flags |= (column.data<int8_t>()[row + bit] != 0) << bit;
      return flags;
    });
  } else if (type.kind == TypeKind::kDecimal && column.physical == Physical::kInt64) {
    uint8_t* values = out.values + sizeof(Int128) * out.first_row;
    for (int32_t row = 0; row < column.size; ++row)
      StoreUnaligned<Int128>(values + sizeof(Int128) * row, column.data<int64_t>()[row]);
  } else {
    const size_t width = WidthInBytes(column.physical);
    std::memcpy(out.values + width * out.first_row, column.values.data(), width * column.size);
  }
}

}  // namespace colonnade
