// Dates and timestamps to and from text, for the years 1 to 9999. In the planner's patterns y is
// four digits of the year, and Y, M, d, H, m and s are two of the year, month, day, hour, minute
// and second. Each S is a digit of the fraction, and F is the fraction with its point, as short as
// it can be. Anything else stands for itself.
#include <string>

#include "common/error.h"
#include "expr/functions.h"
#include "expr/text.h"
#include "expr/time_zone.h"

namespace colonnade {
namespace {

using calendar::kMicrosPerDay;
using calendar::kMicrosPerSecond;
using calendar::Store;

constexpr int kFractionDigits = 6;

char* WritePair(uint32_t value, char* out) {
  out[0] = '0' + value / 10;
  out[1] = '0' + value % 10;
  return out + 2;
}

char* Format(int64_t local, std::string_view pattern, char* out) {
  const int64_t days = calendar::FloorDiv(local, kMicrosPerDay);
  if (!calendar::IsOrdinary(days)) return nullptr;
  const auto date = calendar::Date::Of(days);
  const uint32_t seconds = (local - days * kMicrosPerDay) / kMicrosPerSecond;
  uint32_t fraction = (local - days * kMicrosPerDay) % kMicrosPerSecond;
  const auto write_fraction_digit = [&] {
    *out++ = '0' + fraction / (kMicrosPerSecond / 10);
    fraction = fraction * 10 % kMicrosPerSecond;
  };
  for (const char field : pattern) {
    switch (field) {
      case 'y':
        out = WritePair(date.year / 100, out);
        [[fallthrough]];
      case 'Y':
        out = WritePair(date.year % 100, out);
        break;
      case 'M':
        out = WritePair(date.month, out);
        break;
      case 'd':
        out = WritePair(date.day, out);
        break;
      case 'H':
        out = WritePair(seconds / 3600, out);
        break;
      case 'm':
        out = WritePair(seconds / 60 % 60, out);
        break;
      case 's':
        out = WritePair(seconds % 60, out);
        break;
      case 'S':
        write_fraction_digit();
        break;
      case 'F':
        if (fraction != 0) *out++ = '.';
        while (fraction != 0) write_fraction_digit();
        break;
      default:
        *out++ = field;
    }
  }
  return out;
}

// Reads the fields of a local time from the front of a text.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool Read(std::string_view pattern) {
    return std::all_of(pattern.begin(), pattern.end(), [&](char field) { return Read(field); });
  }

  bool Skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Nothing if there is no such time.
  std::optional<int64_t> Local() const {
    const std::optional<int32_t> days = date_.Days();
    if (!days || hour_ > 23 || minute_ > 59 || second_ > 59) return std::nullopt;
    return *days * kMicrosPerDay + ((hour_ * 60 + minute_) * 60 + second_) * kMicrosPerSecond +
           micros_;
  }

 private:
  bool Read(char field) {
    switch (field) {
      case 'y':
        return ReadNumber(4, date_.year);
      case 'M':
        return ReadNumber(2, date_.month);
      case 'd':
        return ReadNumber(2, date_.day);
      case 'H':
        return ReadNumber(2, hour_);
      case 'm':
        return ReadNumber(2, minute_);
      case 's':
        return ReadNumber(2, second_);
      case 'S':
        // Only the first digit of a fraction must be there.
        return ReadFractionDigit() || micros_per_digit_ < kMicrosPerSecond;
      case 'F':
        return !Skip('.') || Read(std::string_view("SSSSSS", kFractionDigits));
      default:
        return Skip(field);
    }
  }

  bool ReadNumber(size_t digits, int& out) {
    if (rest_.size() < digits) return false;
    out = 0;
    for (size_t index = 0; index < digits; ++index) {
      if (!text::IsDigit(rest_[index])) return false;
      out = out * 10 + (rest_[index] - '0');
    }
    rest_.remove_prefix(digits);
    return true;
  }

  bool ReadFractionDigit() {
    int digit = 0;
    if (!ReadNumber(1, digit)) return false;
    micros_per_digit_ /= 10;
    micros_ += digit * micros_per_digit_;
    return true;
  }

  std::string_view rest_;
  calendar::Date date_{1970, 1, 1};
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int micros_ = 0;
  int micros_per_digit_ = kMicrosPerSecond;
};

// A cast ignores whatever follows the date's separator.
bool CastToDate(std::string_view text, int32_t& out) {
  Parser parser(text::TrimBlanks(text));
  if (!parser.Read("y-M-d") || !(parser.rest().empty() || parser.Skip(' ') || parser.Skip('T')))
    return false;
  const std::optional<int64_t> local = parser.Local();
  if (local) out = *local / kMicrosPerDay;
  return local.has_value();
}

bool CastToTimestamp(std::string_view text, const TimeZone& zone, int64_t& out) {
  Parser parser(text::TrimBlanks(text));
  if (!parser.Read("y-M-d")) return false;
  const bool has_time = parser.Skip(' ') || parser.Skip('T');
  if (has_time && !parser.Read("H:m:sF")) return false;
  const bool in_utc = has_time && parser.Skip('Z');
  const std::optional<int64_t> local = parser.Local();
  return parser.rest().empty() && local && Store(in_utc ? local : zone.ToInstant(*local), out);
}

std::string TakePattern(Signature& signature) {
  return std::string(signature.TakeTextParameter().data<StringView>()->text());
}

}  // namespace

ExprPtr MakeFormatTime(Signature signature) {
  TimeZone zone(signature.TakeTextParameter());
  std::string pattern = TakePattern(signature);
  COLONNADE_CHECK(pattern.size() * 4 + kFractionDigits <= text::kMaxShortBytes,
                  "a pattern is short");
  const bool is_date = signature.arguments[0]->type().kind == TypeKind::kInt32;
  const int64_t unit = is_date                              ? kMicrosPerDay
                       : signature.name == "format_seconds" ? kMicrosPerSecond
                                                            : 1;
  Kernel kernel = [=, zone = std::move(zone), pattern = std::move(pattern)](KernelCall& call) {
    const Vector& times = call.arguments[0];
    return text::MapToShortStrings(call, [&](int32_t row, char* out) -> char* {
      const int64_t count = is_date ? times.operand<int32_t>()[row] : times.operand<int64_t>()[row];
      int64_t instant = 0;
      if (__builtin_mul_overflow(count, unit, &instant)) return nullptr;
      const std::optional<int64_t> local = zone.ToLocal(instant);
      return local ? Format(*local, pattern, out) : nullptr;
    });
  };
  return MakeCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeParseTime(Signature signature) {
  TimeZone zone(signature.TakeTextParameter());
  Kernel kernel = [zone = std::move(zone), pattern = TakePattern(signature)](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    return call.Map<int64_t>([&](int32_t row, int64_t& out) {
      Parser parser(strings[row].text());
      if (!parser.Read(pattern) || !parser.rest().empty()) return false;
      const std::optional<int64_t> local = parser.Local();
      return local && Store(zone.ToInstant(*local), out);
    });
  };
  return MakeStringCall(std::move(signature), std::move(kernel));
}

ExprPtr MakeCastTextToTime(Signature signature) {
  Kernel kernel = [zone = TimeZone(signature.TakeTextParameter()),
                   to_date = signature.type.kind == TypeKind::kInt32](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    if (to_date) {
      return call.Map<int32_t>(
          [&](int32_t row, int32_t& out) { return CastToDate(strings[row].text(), out); });
    }
    return call.Map<int64_t>(
        [&](int32_t row, int64_t& out) { return CastToTimestamp(strings[row].text(), zone, out); });
  };
  return MakeStringCall(std::move(signature), std::move(kernel));
}

}  // namespace colonnade
