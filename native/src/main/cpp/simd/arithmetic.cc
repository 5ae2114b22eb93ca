#include "simd/arithmetic.h"

#include <algorithm>
#include <type_traits>

#include "common/bits.h"
#include "common/bytes.h"
#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/arithmetic.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/mask-inl.h"

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
void FloatArithmetic(Operation operation, Operand<T> left, Operand<T> right, int32_t count,
                     T* out) {
  const hn::ScalableTag<T> d;
  const auto for_each = [&](auto compute) HWY_ATTR {
    for (int32_t row = 0; row < count; row += hn::Lanes(d)) {
      hn::StoreU(compute(hn::LoadU(d, left.at(row)), hn::LoadU(d, right.at(row))), d, out + row);
    }
  };
  using Lanes = hn::Vec<decltype(d)>;
  switch (operation) {
    case Operation::kAdd:
      return for_each([](Lanes a, Lanes b) HWY_ATTR { return hn::Add(a, b); });
    case Operation::kSubtract:
      return for_each([](Lanes a, Lanes b) HWY_ATTR { return hn::Sub(a, b); });
    case Operation::kMultiply:
      return for_each([](Lanes a, Lanes b) HWY_ATTR { return hn::Mul(a, b); });
    default:
      return for_each([](Lanes a, Lanes b) HWY_ATTR { return hn::Div(a, b); });
  }
}

template <Operation kOperation, typename T>
void AddOrSubtract(Operand<T> left, Operand<T> right, int32_t count, T* out, uint64_t* overflows) {
  const hn::ScalableTag<T> d;
  StoreMasks(d, count, overflows, [&](int32_t row) HWY_ATTR {
    const auto a = hn::LoadU(d, left.at(row));
    const auto b = hn::LoadU(d, right.at(row));
    const auto result = kOperation == Operation::kAdd ? hn::Add(a, b) : hn::Sub(a, b);
    hn::StoreU(result, d, out + row);
    const auto other_sign = kOperation == Operation::kAdd ? hn::Xor(b, result) : hn::Xor(a, b);
    return hn::Lt(hn::And(hn::Xor(a, result), other_sign), hn::Zero(d));
  });
}

// No instruction tells whether a product overflowed. These multiply the lanes that surely don't,
// and mark the others.
void MultiplySmall(Operand<int64_t> left, Operand<int64_t> right, int32_t count, int64_t* out,
                   uint64_t* large) {
  const hn::ScalableTag<int64_t> d;
  const hn::Repartition<int32_t, decltype(d)> halves;
  const auto bias = hn::Set(d, int64_t{1} << 31);
  const auto high_half = hn::Set(d, ~int64_t{UINT32_MAX});
  StoreMasks(d, count, large, [&](int32_t row) HWY_ATTR {
    const auto a = hn::LoadU(d, left.at(row));
    const auto b = hn::LoadU(d, right.at(row));
    hn::StoreU(hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b)), d, out + row);
    return hn::Ne(hn::And(hn::Or(hn::Add(a, bias), hn::Add(b, bias)), high_half), hn::Zero(d));
  });
}

void MultiplySmall(Operand<int32_t> left, Operand<int32_t> right, int32_t count, int32_t* out,
                   uint64_t* large) {
  const hn::ScalableTag<int32_t> d;
  const hn::Rebind<float, decltype(d)> floats;
  StoreMasks(floats, count, large, [&](int32_t row) HWY_ATTR {
    const auto a = hn::LoadU(d, left.at(row));
    const auto b = hn::LoadU(d, right.at(row));
    hn::StoreU(hn::Mul(a, b), d, out + row);
    return hn::Gt(hn::Abs(hn::Mul(hn::ConvertTo(floats, a), hn::ConvertTo(floats, b))),
                  hn::Set(floats, 2e9f));
  });
}

template <typename T>
void Multiply(Operand<T> left, Operand<T> right, int32_t count, T* out, uint64_t* overflows) {
  if constexpr (sizeof(T) >= 4) {
    MultiplySmall(left, right, count, out, overflows);
  } else {
    std::fill_n(overflows, bits::WordCount(count), ~uint64_t{0});
  }
  for (int32_t index = 0; index < bits::WordCount(count); ++index) {
    uint64_t wrapped = 0;
    for (uint64_t word = overflows[index]; word != 0; word &= word - 1) {
      const int bit = std::countr_zero(word);
      const int32_t row = index * 64 + bit;
      wrapped |= uint64_t{__builtin_mul_overflow(left[row], right[row], out + row)} << bit;
    }
    overflows[index] = wrapped;
  }
}

template <typename T>
void Arithmetic(Operation operation, Operand<T> left, Operand<T> right, int32_t count, T* out,
                uint64_t* overflows) {
  if constexpr (std::is_floating_point_v<T>) {
    FloatArithmetic(operation, left, right, count, out);
    std::fill_n(overflows, bits::WordCount(count), 0);
  } else if (operation == Operation::kAdd) {
    AddOrSubtract<Operation::kAdd>(left, right, count, out, overflows);
  } else if (operation == Operation::kSubtract) {
    AddOrSubtract<Operation::kSubtract>(left, right, count, out, overflows);
  } else {
    Multiply(left, right, count, out, overflows);
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

template <typename T>
void Arithmetic(Operation operation, Operand<T> left, Operand<T> right, int32_t count, T* out,
                uint64_t* overflows) {
  COLONNADE_SIMD_DISPATCH(Arithmetic(operation, left, right, count, out, overflows));
}

template void Arithmetic(Operation, Operand<int8_t>, Operand<int8_t>, int32_t, int8_t*, uint64_t*);
template void Arithmetic(Operation, Operand<int16_t>, Operand<int16_t>, int32_t, int16_t*,
                         uint64_t*);
template void Arithmetic(Operation, Operand<int32_t>, Operand<int32_t>, int32_t, int32_t*,
                         uint64_t*);
template void Arithmetic(Operation, Operand<int64_t>, Operand<int64_t>, int32_t, int64_t*,
                         uint64_t*);
template void Arithmetic(Operation, Operand<float>, Operand<float>, int32_t, float*, uint64_t*);
template void Arithmetic(Operation, Operand<double>, Operand<double>, int32_t, double*, uint64_t*);

}  // namespace colonnade::simd
#endif
