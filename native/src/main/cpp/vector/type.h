#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "common/bytes.h"
#include "vector/string_view.h"

namespace colonnade {

// How values are stored. A boolean is an 8-bit 0 or 1.
enum class Physical : uint8_t { kInt8, kInt16, kInt32, kInt64, kInt128, kFloat, kDouble, kString };

// Dates, timestamps and intervals are the integers that Spark holds them as. kString is any run of
// bytes: text, binary, or a nested value in Spark's own unsafe layout. The numbers are the ordinals
// of dev.colonnade.engine.ColumnType.Kind.
enum class TypeKind : uint8_t {
  kBoolean,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat,
  kDouble,
  kDecimal,
  kString
};

inline constexpr int kMaxInt64Digits = 18;
inline constexpr int kMaxDecimalDigits = 38;

struct Type {
  TypeKind kind;
  uint8_t precision = 0;
  uint8_t scale = 0;

  bool operator==(const Type&) const = default;

  // A vector of a wide decimal may be kInt64 all the same, whenever its values fit.
  bool is_wide_decimal() const { return kind == TypeKind::kDecimal && precision > kMaxInt64Digits; }

  // The form that holds every value of the type.
  Physical physical() const {
    constexpr Physical kByKind[] = {Physical::kInt8,   Physical::kInt8,  Physical::kInt16,
                                    Physical::kInt32,  Physical::kInt64, Physical::kFloat,
                                    Physical::kDouble, Physical::kInt64, Physical::kString};
    return is_wide_decimal() ? Physical::kInt128 : kByKind[static_cast<int>(kind)];
  }
};

using Schema = std::vector<Type>;

constexpr int WidthInBytes(Physical physical) {
  constexpr int kWidths[] = {1, 2, 4, 8, 16, 4, 8, 16};
  return kWidths[static_cast<int>(physical)];
}

template <typename T>
constexpr Physical PhysicalOf() {
  if (std::is_same_v<T, StringView>) return Physical::kString;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Physical::kFloat : Physical::kDouble;
  if (sizeof(T) == 1) return Physical::kInt8;
  if (sizeof(T) == 2) return Physical::kInt16;
  if (sizeof(T) == 4) return Physical::kInt32;
  return sizeof(T) == 8 ? Physical::kInt64 : Physical::kInt128;
}

// Calls `visit(T{})` with the C++ type of `physical`. Pass `[&]<typename T>(T) { ... }`.
template <typename Visitor>
decltype(auto) VisitPhysical(Physical physical, Visitor&& visit) {
  switch (physical) {
    case Physical::kInt8:
      return visit(int8_t{});
    case Physical::kInt16:
      return visit(int16_t{});
    case Physical::kInt32:
      return visit(int32_t{});
    case Physical::kInt64:
      return visit(int64_t{});
    case Physical::kInt128:
      return visit(Int128{});
    case Physical::kFloat:
      return visit(float{});
    case Physical::kDouble:
      return visit(double{});
    default:
      return visit(StringView{});
  }
}

}  // namespace colonnade
