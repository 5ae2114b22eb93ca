#include <chrono>

#include "expr/functions.h"

namespace colonnade {
namespace {

// std::chrono's years end at 32,767 either way. Dates past this many days are left to Spark.
constexpr int32_t kMaxDays = 11'000'000;

template <typename Part>
ExprPtr MakePart(Signature signature, Part part) {
  return MakeCall(std::move(signature), [part](KernelCall& call) {
    const simd::Operand<int32_t> days = call.arguments[0].operand<int32_t>();
    return call.Map<int32_t>([&](int32_t row, int32_t& out) {
      if (days[row] < -kMaxDays || days[row] > kMaxDays) return false;
      out = part(std::chrono::sys_days(std::chrono::days(days[row])));
      return true;
    });
  });
}

}  // namespace

ExprPtr MakeDatePart(Signature signature) {
  using Date = std::chrono::year_month_day;
  const std::string_view name = signature.name;
  if (name == "year")
    return MakePart(std::move(signature), [](Date date) { return static_cast<int>(date.year()); });
  if (name == "month")
    return MakePart(std::move(signature),
                    [](Date date) { return static_cast<unsigned>(date.month()); });
  if (name == "quarter")
    return MakePart(std::move(signature),
                    [](Date date) { return (static_cast<unsigned>(date.month()) + 2) / 3; });
  if (name == "day_of_month")
    return MakePart(std::move(signature),
                    [](Date date) { return static_cast<unsigned>(date.day()); });
  return MakePart(std::move(signature),
                  [](std::chrono::weekday day) { return day.c_encoding() + 1; });
}

}  // namespace colonnade
