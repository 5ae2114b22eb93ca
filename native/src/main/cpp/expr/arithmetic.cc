#include "simd/arithmetic.h"

#include <cmath>
#include <limits>

#include "common/error.h"
#include "expr/decimal.h"
#include "expr/functions.h"
#include "simd/compare.h"

namespace colonnade {
namespace {

using simd::Operation;

// Spark negates a decimal through Scala's BigDecimal, which rounds to this many digits.
constexpr int kExactlyNegatedDigits = 34;

// Calls `make(T{})` with the C++ type of an integer or floating `type`.
template <typename Make>
Kernel ForNumber(Type type, Make make) {
  return VisitPhysical(type.physical(), [&]<typename T>(T value) -> Kernel {
    if constexpr (sizeof(T) <= 8) {
      return make(value);
    } else {
      ThrowInternalError("arithmetic is on numbers", __func__);
    }
  });
}

template <typename T>
Vector Compute(Operation operation, bool checks_overflow, KernelCall& call) {
  Vector result = Vector::Flat<T>(call.size(), call.pool());
  std::array<uint64_t, kMaxBatchRows / 64> overflows;
  simd::Arithmetic(operation, call.arguments[0].operand<T>(), call.arguments[1].operand<T>(),
                   call.size(), result.data<T>(), overflows.data());
  if (checks_overflow) {
    call.deferred = call.rows;
    call.deferred.Intersect(overflows.data());
  }
  return result;
}

Selection ZeroRows(const Vector& values, Selection rows) {
  VisitPhysical(values.physical, [&]<typename T>(T) {
    if constexpr (sizeof(T) <= 8) {
      static constexpr std::array<T, 64> kZeros{};
      std::array<uint64_t, kMaxBatchRows / 64> words;
      simd::Compare(simd::Comparison::kEqual, values.operand<T>(), {kZeros.data(), 0}, rows.size(),
                    words.data());
      rows.Intersect(words.data());
    } else {
      rows.KeepIf([&](int32_t row) { return values.operand<T>()[row] == T(); });
    }
  });
  return rows;
}

ExprPtr NullIfZero(ExprPtr divisor) {
  const Type type = divisor->type();
  return MakeCall({.type = type, .arguments = {std::move(divisor)}}, [](KernelCall& call) {
    call.rows.Subtract(ZeroRows(call.arguments[0], call.rows).words());
    return call.arguments[0];
  });
}

// Java's %, which unlike the instruction doesn't trap on the smallest integer and -1.
template <typename T>
T Remainder(T dividend, T divisor) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(dividend, divisor);
  } else {
    return divisor == -1 ? 0 : dividend % divisor;
  }
}

template <typename T>
T PositiveRemainder(T dividend, T divisor) {
  T remainder = Remainder(dividend, divisor);
  if (!(remainder < 0)) return remainder;
  if constexpr (std::is_floating_point_v<T>) {
    return Remainder(remainder + divisor, divisor);
  } else {
    // Java adds in at least 32 bits, and wraps.
    std::common_type_t<T, int32_t> sum;
    __builtin_add_overflow(remainder, divisor, &sum);
    return Remainder<decltype(sum)>(sum, divisor);
  }
}

template <typename T>
Kernel Division(std::string_view name) {
  if (name == "divide") {
    return [](KernelCall& call) {
      call.deferred = ZeroRows(call.arguments[1], call.rows);
      return Compute<T>(Operation::kDivide, false, call);
    };
  }
  return [quotient = name == "integral_divide", positive = name == "pmod"](KernelCall& call) {
    const simd::Operand<T> dividends = call.arguments[0].operand<T>();
    const simd::Operand<T> divisors = call.arguments[1].operand<T>();
    return call.Map<T>([&](int32_t row, T& out) {
      const T dividend = dividends[row];
      const T divisor = divisors[row];
      if (divisor == 0 || (quotient && divisor == -1 && dividend == std::numeric_limits<T>::min()))
        return false;
      out = quotient   ? dividend / divisor
            : positive ? PositiveRemainder(dividend, divisor)
                       : Remainder(dividend, divisor);
      return true;
    });
  };
}

}  // namespace

ExprPtr MakeArithmetic(Signature signature) {
  const Operation operation = signature.name == "add"        ? Operation::kAdd
                              : signature.name == "subtract" ? Operation::kSubtract
                                                             : Operation::kMultiply;
  Kernel kernel;
  if (signature.type.kind == TypeKind::kDecimal) {
    kernel = decimal::Arithmetic(operation, signature.arguments[0]->type(),
                                 signature.arguments[1]->type(), signature.type);
  } else {
    kernel = ForNumber(signature.type, [&]<typename T>(T) {
      return [operation, checks = signature.checks_overflow](KernelCall& call) {
        return Compute<T>(operation, checks, call);
      };
    });
  }
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeDivision(Signature signature) {
  Kernel kernel;
  if (signature.type.kind == TypeKind::kDecimal) {
    const auto make = signature.name == "divide" ? decimal::Divide : decimal::Remainder;
    kernel = make(signature.arguments[0]->type(), signature.arguments[1]->type(), signature.type);
  } else {
    kernel = ForNumber(signature.type, [&]<typename T>(T) { return Division<T>(signature.name); });
  }
  if (!signature.checks_zero_divisor) signature.arguments[1] = NullIfZero(signature.arguments[1]);
  return MakeCall(std::move(signature), std::move(kernel), Order::kRightFirst);
}

ExprPtr MakeSignChange(Signature signature) {
  const bool absolute = signature.name == "abs";
  const Type type = signature.type;
  if (type.kind == TypeKind::kDecimal) {
    return MakeCall(std::move(signature), [=](KernelCall& call) {
      const decimal::Reader values(call.arguments[0]);
      return decimal::Map(call, type, [&](int32_t row, Int128& out) {
        out = absolute && values[row] >= 0 ? values[row] : -values[row];
        return decimal::Fits(out, kExactlyNegatedDigits);
      });
    });
  }
  Kernel kernel = ForNumber(type, [&]<typename T>(T) {
    return [absolute, checks = signature.checks_overflow](KernelCall& call) {
      const simd::Operand<T> values = call.arguments[0].operand<T>();
      return call.Map<T>([&](int32_t row, T& out) {
        if constexpr (std::is_floating_point_v<T>) {
          out = absolute ? std::fabs(values[row]) : -values[row];
          return true;
        } else {
          out = values[row];
          return (absolute && out >= 0) || !__builtin_sub_overflow(T{0}, values[row], &out) ||
                 !checks;
        }
      });
    };
  });
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeNormalizeFloat(Signature signature) {
  Kernel kernel = ForNumber(signature.type, []<typename T>(T) {
    return [](KernelCall& call) {
      const simd::Operand<T> values = call.arguments[0].operand<T>();
      return call.Map<T>([&](int32_t row, T& out) {
        // Adding zero turns -0.0 into 0.0.
        out = std::isnan(values[row]) ? std::numeric_limits<T>::quiet_NaN() : values[row] + 0;
        return true;
      });
    };
  });
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeIsNan(Signature signature) {
  return MakePredicate(std::move(signature), [](KernelCall& call) {
    const Vector& values = call.arguments[0];
    call.rows.KeepIf([&](int32_t row) {
      return values.physical == Physical::kFloat ? std::isnan(values.operand<float>()[row])
                                                 : std::isnan(values.operand<double>()[row]);
    });
  });
}

}  // namespace colonnade
