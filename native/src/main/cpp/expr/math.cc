// Functions of bits, and those of doubles that IEEE 754 or StrictMath defines exactly.
#include "simd/math.h"

#include "common/error.h"
#include "expr/decimal.h"
#include "expr/functions.h"
#include "simd/exponentials.h"

namespace colonnade {
namespace {

template <typename T>
Kernel Shift(simd::Shift shift) {
  return [shift](KernelCall& call) {
    Vector result = Vector::Flat<T>(call.size(), call.pool());
    simd::ShiftBits(shift, call.arguments[0].operand<T>(), call.arguments[1].operand<int32_t>(),
                    call.size(), result.data<T>());
    return result;
  };
}

}  // namespace

ExprPtr MakeFloatFunction(Signature signature) {
  COLONNADE_CHECK(signature.arguments[0]->type().kind == TypeKind::kDouble,
                  "a function of doubles is given a double");
  const auto function = signature.name == "sqrt"     ? simd::FloatFunction::kSqrt
                        : signature.name == "square" ? simd::FloatFunction::kSquare
                        : signature.name == "rint"   ? simd::FloatFunction::kRint
                                                     : simd::FloatFunction::kSign;
  return MakeCall(std::move(signature), [function](KernelCall& call) {
    Vector result = Vector::Flat<double>(call.size(), call.pool());
    simd::ApplyToDoubles(function, call.arguments[0].operand<double>(), call.size(),
                         result.data<double>());
    return result;
  });
}

ExprPtr MakeExponential(Signature signature) {
  return MakeCall(std::move(signature), [](KernelCall& call) {
    Vector result = Vector::Flat<double>(call.size(), call.pool());
    simd::Exponentials(call.arguments[0].operand<double>(), call.size(), result.data<double>());
    return result;
  });
}

ExprPtr MakeLogarithm(Signature signature) {
  const bool base_ten = signature.name == "log10";
  return MakeCall(std::move(signature), [base_ten](KernelCall& call) {
    Vector result = Vector::Flat<double>(call.size(), call.pool());
    std::array<uint64_t, kMaxBatchRows / 64> undefined;
    simd::Logarithms(base_ten, call.arguments[0].operand<double>(), call.size(),
                     result.data<double>(), undefined.data());
    call.rows.Subtract(undefined.data());
    return result;
  });
}

ExprPtr MakeBitwise(Signature signature) {
  const auto operation = signature.name == "bitwise_and"  ? simd::Bitwise::kAnd
                         : signature.name == "bitwise_or" ? simd::Bitwise::kOr
                                                          : simd::Bitwise::kXor;
  return MakeCall(std::move(signature), [operation](KernelCall& call) {
    const Physical physical = call.arguments[0].physical;
    Vector result = Vector::Flat(physical, call.size(), call.pool());
    simd::CombineBits(operation, call.arguments[0].operand<uint8_t>(),
                      call.arguments[1].operand<uint8_t>(), call.size() * WidthInBytes(physical),
                      result.data<uint8_t>());
    return result;
  });
}

ExprPtr MakeShift(Signature signature) {
  const auto shift = signature.name == "shift_left"    ? simd::Shift::kLeft
                     : signature.name == "shift_right" ? simd::Shift::kRight
                                                       : simd::Shift::kRightUnsigned;
  Kernel kernel =
      signature.type.kind == TypeKind::kInt32 ? Shift<int32_t>(shift) : Shift<int64_t>(shift);
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeBitCount(Signature signature) {
  return MakeCall(std::move(signature), [](KernelCall& call) {
    const decimal::Reader values(call.arguments[0]);
    return call.Map<int32_t>([&](int32_t row, int32_t& out) {
      // Spark widens to a long first, so a negative value has the bits of its sign too.
      out = std::popcount(static_cast<uint64_t>(values[row]));
      return true;
    });
  });
}

}  // namespace colonnade
