// Casts among booleans, integers, floats and decimals. A value that the target can't hold is left
// to Spark, which wraps, saturates, fails or gives null as its mode says.
#include <cmath>
#include <limits>

#include "common/error.h"
#include "expr/decimal.h"
#include "expr/functions.h"

namespace colonnade {
namespace {

// Up to these, integers and powers of ten are exact as doubles, so one division rounds correctly.
constexpr Int128 kExactDoubleBound = Int128{1} << 52;
constexpr int kMaxExactPowerOfTen = 22;

template <typename From, typename To>
bool Convert(From value, bool checks_overflow, To& out) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr double kBound = std::numeric_limits<To>::max();
    if (!(value > -kBound && value < kBound)) return false;
  }
  out = static_cast<To>(value);
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>)
    return !checks_overflow || out == value;
  return true;
}

// Spark rounds the float's shortest decimal text. That differs from rounding its exact value only
// next to a tie or past 15 digits.
bool RoundToDecimal(double value, int scale, Int128& out) {
  const double scaled = std::fabs(value) * static_cast<double>(decimal::kPowersOfTen[scale]);
  if (!(scaled < 1e14) || std::fabs(scaled - std::floor(scaled) - 0.5) <= scaled * 1e-15)
    return false;
  out = static_cast<int64_t>(std::copysign(std::round(scaled), value));
  return true;
}

template <typename To>
Kernel FromDecimal(Type from) {
  const Int128 unit = decimal::kPowersOfTen[from.scale];
  return [=](KernelCall& call) {
    const decimal::Reader values(call.arguments[0]);
    return call.Map<To>([&](int32_t row, To& out) {
      const Int128 value = values[row];
      const bool exact_as_double = value > -kExactDoubleBound && value < kExactDoubleBound;
      if constexpr (std::is_floating_point_v<To>) {
        out = static_cast<double>(static_cast<int64_t>(value)) / static_cast<double>(unit);
        return std::is_same_v<To, double> && from.scale <= kMaxExactPowerOfTen && exact_as_double;
      } else {
        const Int128 whole = value / unit;
        out = static_cast<To>(whole);
        // Spark's checked casts to under 64 bits go through a double, which may round up.
        return out == whole && (sizeof(To) == 8 || exact_as_double);
      }
    });
  };
}

template <typename From, typename To>
Kernel BetweenNumbers(bool to_boolean, bool checks_overflow) {
  return [=](KernelCall& call) {
    const simd::Operand<From> values = call.arguments[0].operand<From>();
    if constexpr (sizeof(To) == 1) {
      if (to_boolean)
        return call.Map<To>([&](int32_t row, To& out) {
          out = values[row] != 0;
          return true;
        });
    }
    return call.Map<To>(
        [&](int32_t row, To& out) { return Convert(values[row], checks_overflow, out); });
  };
}

Kernel CastKernel(Type from, Type to, bool checks_overflow) {
  if (to.kind == TypeKind::kDecimal && from.kind == TypeKind::kDouble) {
    return [to](KernelCall& call) {
      const simd::Operand<double> values = call.arguments[0].operand<double>();
      return decimal::Map(call, to, [&](int32_t row, Int128& out) {
        return RoundToDecimal(values[row], to.scale, out);
      });
    };
  }
  if (to.kind == TypeKind::kDecimal) return decimal::Cast(from, to);
  return VisitPhysical(to.physical(), [&]<typename To>(To) {
    return VisitPhysical(from.physical(), [&]<typename From>(From) -> Kernel {
      if constexpr (sizeof(To) <= 8) {
        if (from.kind == TypeKind::kDecimal) return FromDecimal<To>(from);
        if constexpr (sizeof(From) <= 8)
          return BetweenNumbers<From, To>(to.kind == TypeKind::kBoolean, checks_overflow);
      }
      ThrowInternalError("a cast is between numbers", "CastKernel");
    });
  });
}

}  // namespace

ExprPtr MakeCast(Signature signature) {
  Kernel kernel =
      CastKernel(signature.arguments[0]->type(), signature.type, signature.checks_overflow);
  return MakeCall(std::move(signature), std::move(kernel));
}

}  // namespace colonnade
