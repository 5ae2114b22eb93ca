#pragma once

#include <cmath>
#include <string>

#include "vector/vector.h"

namespace colonnade::testing {

// Spark's order of two values that aren't null, spelled out: negative if the left one is lower.
inline int ComparePlainly(const Vector& left, int32_t left_row, const Vector& right,
                          int32_t right_row) {
  const auto integer_at = [](const Vector& values, int32_t row) {
    return VisitPhysical(values.physical, [&]<typename T>(T) -> Int128 {
      if constexpr (std::is_same_v<T, StringView>) {
        return 0;
      } else {
        return static_cast<Int128>(values.data<T>()[row]);
      }
    });
  };
  const auto double_at = [](const Vector& values, int32_t row) -> double {
    return values.physical == Physical::kFloat ? values.data<float>()[row]
                                               : values.data<double>()[row];
  };
  const auto compare = [](auto first, auto second) { return (first > second) - (first < second); };
  if (left.physical == Physical::kString) {
    return compare(left.reader<StringView>()[left_row].text(),
                   right.reader<StringView>()[right_row].text());
  }
  if (left.physical != Physical::kFloat && left.physical != Physical::kDouble)
    return compare(integer_at(left, left_row), integer_at(right, right_row));
  const double first = double_at(left, left_row);
  const double second = double_at(right, right_row);
  if (std::isnan(first) || std::isnan(second))
    return compare(std::isnan(first), std::isnan(second));
  return compare(first, second);
}

}  // namespace colonnade::testing
