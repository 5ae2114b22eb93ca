// Functions of timestamps. The last parameter of most is a time zone.
#include <cmath>
#include <functional>

#include "expr/decimal.h"
#include "expr/functions.h"
#include "expr/time_zone.h"

namespace colonnade {
namespace {

using calendar::Date;
using calendar::FloorDiv;
using calendar::FloorMod;
using calendar::kMicrosPerDay;
using calendar::kMicrosPerHour;
using calendar::kMicrosPerMinute;
using calendar::kMicrosPerSecond;
using calendar::Store;

using Time = std::optional<int64_t>;

// A function of the first argument's local time: `compute(zone, call, row, instant, local)` gives a
// Time.
template <typename Out, typename Compute>
ExprPtr MakeOfLocalTime(Signature signature, Compute compute) {
  Kernel kernel = [compute, zone = TimeZone(signature.TakeTextParameter())](KernelCall& call) {
    const simd::Operand<int64_t> instants = call.arguments[0].operand<int64_t>();
    return call.Map<Out>([&](int32_t row, Out& out) {
      const Time local = zone.ToLocal(instants[row]);
      return local && Store(compute(zone, call, row, instants[row], *local), out);
    });
  };
  return MakeCall(std::move(signature), std::move(kernel));
}

template <typename Out, typename Part>
ExprPtr MakeLocalPart(Signature signature, Part part) {
  return MakeOfLocalTime<Out>(
      std::move(signature),
      [part](auto&, auto&, int32_t, int64_t, int64_t local) { return Time(part(local)); });
}

template <int64_t kUnit>
ExprPtr MakeClockTruncation(Signature signature) {
  return MakeOfLocalTime<int64_t>(std::move(signature), [](const TimeZone& zone, auto&, int32_t,
                                                           int64_t instant, int64_t local) {
    return zone.Move(instant, local, local - FloorMod(local, kUnit));
  });
}

template <int64_t kUnit>
Kernel ScaleDown(bool toward_zero) {
  return [toward_zero](KernelCall& call) {
    const simd::Operand<int64_t> micros = call.arguments[0].operand<int64_t>();
    return call.Map<int64_t>([&](int32_t row, int64_t& out) {
      out = toward_zero ? micros[row] / kUnit : FloorDiv(micros[row], kUnit);
      return true;
    });
  };
}

// A time as months_between sees it.
struct PlaceInMonth {
  Date date;
  int64_t seconds_into_day;

  static std::optional<PlaceInMonth> Of(const TimeZone& zone, int64_t instant) {
    const Time local = zone.ToLocal(instant);
    if (!local) return std::nullopt;
    const int64_t days = FloorDiv(*local, kMicrosPerDay);
    const Time midnight = zone.StartOfDay(days);
    if (!midnight) return std::nullopt;
    return PlaceInMonth{Date::Of(days), (instant - *midnight) / kMicrosPerSecond};
  }

  // Spark takes every month to have 31 days.
  double MonthsSince(const PlaceInMonth& start, bool rounds) const {
    constexpr int64_t kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
    const double whole = (date.year - start.date.year) * 12 + date.month - start.date.month;
    if (date.day == start.date.day ||
        (date.day == date.MonthLength() && start.date.day == start.date.MonthLength()))
      return whole;
    const int64_t seconds =
        (date.day - start.date.day) * kSecondsPerDay + seconds_into_day - start.seconds_into_day;
    const double months = whole + static_cast<double>(seconds) / (31 * kSecondsPerDay);
    if (!rounds) return months;
    // As Math.round, which takes a tie upwards.
    const double below = std::floor(months * 1e8);
    return (below + (months * 1e8 - below >= 0.5 ? 1 : 0)) / 1e8;
  }
};

}  // namespace

ExprPtr MakeTimePart(Signature signature) {
  const std::string_view name = signature.name;
  if (name == "to_local") return MakeLocalPart<int64_t>(std::move(signature), std::identity());
  if (name == "local_date") {
    return MakeLocalPart<int32_t>(std::move(signature),
                                  [](int64_t local) { return FloorDiv(local, kMicrosPerDay); });
  }
  if (name == "hour") {
    return MakeLocalPart<int32_t>(std::move(signature), [](int64_t local) {
      return FloorMod(local, kMicrosPerDay) / kMicrosPerHour;
    });
  }
  if (name == "minute") {
    return MakeLocalPart<int32_t>(std::move(signature), [](int64_t local) {
      return FloorMod(local, kMicrosPerHour) / kMicrosPerMinute;
    });
  }
  if (name == "second") {
    return MakeLocalPart<int32_t>(std::move(signature), [](int64_t local) {
      return FloorMod(local, kMicrosPerMinute) / kMicrosPerSecond;
    });
  }
  return MakeLocalPart<int64_t>(std::move(signature),
                                [](int64_t local) { return FloorMod(local, kMicrosPerMinute); });
}

ExprPtr MakeToInstant(Signature signature) {
  Kernel kernel = [zone = TimeZone(signature.TakeTextParameter())](KernelCall& call) {
    const Vector& values = call.arguments[0];
    return call.Map<int64_t>([&](int32_t row, int64_t& out) {
      return Store(values.physical == Physical::kInt32
                       ? zone.StartOfDay(values.operand<int32_t>()[row])
                       : zone.ToInstant(values.operand<int64_t>()[row]),
                   out);
    });
  };
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeTimeTruncation(Signature signature) {
  const std::string_view name = signature.name;
  if (name == "millisecond_start") return MakeClockTruncation<1000>(std::move(signature));
  if (name == "second_start") return MakeClockTruncation<kMicrosPerSecond>(std::move(signature));
  if (name == "minute_start") return MakeClockTruncation<kMicrosPerMinute>(std::move(signature));
  if (name == "hour_start") return MakeClockTruncation<kMicrosPerHour>(std::move(signature));
  return MakeClockTruncation<kMicrosPerDay>(std::move(signature));
}

ExprPtr MakeAddInterval(Signature signature) {
  if (signature.arguments[1]->type().kind == TypeKind::kInt32) {
    return MakeOfLocalTime<int64_t>(std::move(signature), [](const TimeZone& zone, KernelCall& call,
                                                             int32_t row, int64_t instant,
                                                             int64_t local) {
      const int64_t days = FloorDiv(local, kMicrosPerDay);
      const auto later = calendar::AddMonths(days, call.arguments[1].operand<int32_t>()[row]);
      return later ? zone.Move(instant, local, local + (*later - days) * kMicrosPerDay) : Time();
    });
  }
  // Whole days move the clock, and the rest is elapsed time.
  return MakeOfLocalTime<int64_t>(
      std::move(signature),
      [](const TimeZone& zone, KernelCall& call, int32_t row, int64_t instant, int64_t local) {
        constexpr int64_t kNeverOverflows = INT64_MAX / 2;
        const int64_t interval = call.arguments[1].operand<int64_t>()[row];
        if (interval > kNeverOverflows || interval < -kNeverOverflows) return Time();
        const int64_t rest = interval % kMicrosPerDay;
        const Time moved = zone.Move(instant, local, local + interval - rest);
        return moved ? Time(*moved + rest) : Time();
      });
}

ExprPtr MakeTimeDifference(Signature signature) {
  return MakeOfLocalTime<int64_t>(std::move(signature), [](const TimeZone& zone, KernelCall& call,
                                                           int32_t row, int64_t, int64_t local) {
    const Time start = zone.ToLocal(call.arguments[1].operand<int64_t>()[row]);
    return start ? Time(local - *start) : Time();
  });
}

ExprPtr MakeMonthsBetween(Signature signature) {
  Kernel kernel = [zone = TimeZone(signature.TakeTextParameter())](KernelCall& call) {
    return call.Map<double>([&](int32_t row, double& out) {
      const auto end = PlaceInMonth::Of(zone, call.arguments[0].operand<int64_t>()[row]);
      const auto start = PlaceInMonth::Of(zone, call.arguments[1].operand<int64_t>()[row]);
      if (!end || !start) return false;
      out = end->MonthsSince(*start, call.arguments[2].operand<int8_t>()[row] != 0);
      return true;
    });
  };
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeFromMicros(Signature signature) {
  Kernel kernel = signature.name == "floor_millis"
                      ? ScaleDown<1000>(false)
                      : ScaleDown<kMicrosPerSecond>(signature.name == "whole_seconds");
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeToMicros(Signature signature) {
  Kernel kernel = [unit = *signature.TakeParameter().data<int32_t>()](KernelCall& call) {
    const decimal::Reader counts(call.arguments[0]);
    return call.Map<int64_t>([&](int32_t row, int64_t& out) {
      return !__builtin_mul_overflow(static_cast<int64_t>(counts[row]), int64_t{unit}, &out);
    });
  };
  return MakeCall(std::move(signature), std::move(kernel));
}

}  // namespace colonnade
