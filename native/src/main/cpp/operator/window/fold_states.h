// The state of each aggregate function over one frame. A state takes values of type `In` through
// Add, or AddNull, and has a `result` that is null unless `is_set`.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "expr/decimal.h"

namespace colonnade::fold {

struct Count {
  using In = int8_t;

  void Add(In) { ++result; }
  void AddNull() {}

  int64_t result = 0;
  bool is_set = true;
};

// For double, and for the unsigned types that stand in for integers so that they wrap.
template <typename T>
struct Sum {
  using In = T;

  void Add(T value) {
    result += value;
    is_set = true;
  }
  void AddNull() {}

  T result = 0;
  bool is_set = false;
};

struct CheckedLongSum {
  using In = int64_t;

  void Add(int64_t value) {
    is_set = true;
    if (excess != 0) return;
    int64_t sum = 0;
    if (__builtin_add_overflow(result, value, &sum)) [[unlikely]] {
      excess = value;
    } else {
      result = sum;
    }
  }
  void AddNull() {}

  int64_t result = 0;
  int64_t excess = 0;
  bool is_set = false;
};

// Spark's window keeps a BigDecimal, which may leave the type and come back. The sum is
// `excess` * 10^38 + `result`, and the two never have opposite signs.
struct CheckedDecimalSum {
  using In = Int128;

  static constexpr Int128 kUnit = decimal::kPowersOfTen[kMaxDecimalDigits];

  void Add(Int128 value) {
    is_set = true;
    if (value > 0 && result >= kUnit - value) [[unlikely]] {
      result -= kUnit;
      ++excess;
    } else if (value < 0 && result <= -kUnit - value) [[unlikely]] {
      result += kUnit;
      --excess;
    }
    result += value;
    if (excess != 0) [[unlikely]]
      Normalize();
  }
  void AddNull() {}

  void Normalize() {
    const int sign = excess > 0 ? 1 : -1;
    if (result * sign < 0) {
      result += sign * kUnit;
      excess -= sign;
    }
  }

  Int128 result = 0;
  int64_t excess = 0;
  bool is_set = false;
};

template <typename CheckedSum>
struct Excess {
  using In = typename CheckedSum::In;

  void Add(In value) {
    sum.Add(value);
    result = sum.excess;
  }
  void AddNull() {}

  CheckedSum sum;
  int64_t result = 0;
  bool is_set = true;
};

// Of equal values, such as the two zeros, the first stays.
template <typename T>
struct Extreme {
  using In = T;

  static bool IsLess(const T& left, const T& right) {
    if constexpr (std::is_floating_point_v<T>) {
      return left < right || (std::isnan(right) && !std::isnan(left));
    } else {
      return left < right;
    }
  }

  void Add(const T& value) {
    if (!is_set || (is_max ? IsLess(result, value) : IsLess(value, result))) result = value;
    is_set = true;
  }
  void AddNull() {}

  bool is_max;
  bool is_set = false;
  T result{};
};

// The last value, or the one with a given number.
template <typename T>
struct Pick {
  using In = T;

  void Add(const T& value) {
    if (!is_last && --countdown != 0) return;
    result = value;
    is_set = true;
  }
  void AddNull() {
    if (ignores_nulls) return;
    --countdown;
    if (is_last) is_set = false;
  }

  bool is_last;
  bool ignores_nulls;
  // Unless `is_last`, the value that brings this to 0 is picked.
  int64_t countdown;
  bool is_set = false;
  T result{};
};

}  // namespace colonnade::fold
