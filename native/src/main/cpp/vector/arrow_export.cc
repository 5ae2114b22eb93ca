#include "vector/arrow_export.h"

#include <cstring>

namespace colonnade {

int64_t ArrowStringBytes(const Vector& strings) {
  const ValueReader<StringView> values = strings.reader<StringView>();
  int64_t bytes = 0;
  for (int32_t row = 0; row < strings.size; ++row)
    bytes += strings.IsNull(row) ? 0 : values[row].size();
  return bytes;
}

void ExportToArrow(Type type, const Vector& column, const ArrowBuffers& out) {
  const size_t bitmap_bytes = (column.size + 7) / 8;
  if (column.validity) {
    std::memcpy(out.validity, column.validity.data(), bitmap_bytes);
  } else {
    std::memset(out.validity, 0xFF, bitmap_bytes);
  }
  if (column.size % 8 != 0) out.validity[bitmap_bytes - 1] &= bits::LowMask(column.size % 8);

  if (type.kind == TypeKind::kString) {
    const ValueReader<StringView> strings = column.reader<StringView>();
    for (int32_t row = 0; row < column.size; ++row) {
      const uint32_t size = column.IsNull(row) ? 0 : strings[row].size();
      if (size > 0) std::memcpy(out.values + out.offsets[row], strings[row].data(), size);
      out.offsets[row + 1] = out.offsets[row] + size;
    }
  } else if (type.kind == TypeKind::kBoolean) {
    for (int32_t row = 0; row < column.size; ++row)
      out.values[row / 8] |= (column.data<int8_t>()[row] != 0) << (row % 8);
  } else if (type.kind == TypeKind::kDecimal && column.physical == Physical::kInt64) {
    for (int32_t row = 0; row < column.size; ++row)
      StoreUnaligned<Int128>(out.values + 16 * row, column.data<int64_t>()[row]);
  } else {
    std::memcpy(out.values, column.values.data(), column.size * WidthInBytes(column.physical));
  }
}

}  // namespace colonnade
