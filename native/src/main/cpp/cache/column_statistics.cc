#include "cache/column_statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "simd/frame_of_reference.h"
#include "vector/selection.h"

namespace colonnade::cache {
namespace {

// What Spark counts for a null, for the length of a string, and for any decimal.
constexpr int kNullBytes = 4;
constexpr int kLengthBytes = 4;
constexpr int kDecimalBytes = 8;

template <typename Visitor>
void ForEachValidRow(const Vector& column, Visitor visit) {
  if (!column.validity) {
    for (int32_t row = 0; row < column.size; ++row) visit(row);
    return;
  }
  Selection rows = Selection::All(column.size);
  rows.Intersect(column.validity_words());
  rows.ForEach(visit);
}

// Some row isn't null.
template <typename T>
simd::Extremes<T> IntegerExtremes(const Vector& column) {
  const T* values = column.data<T>();
  if constexpr (sizeof(T) <= sizeof(int64_t)) {
    if (!column.validity) return simd::FrameOfReference<T>::FindExtremes(values, column.size);
  }
  int32_t first = 0;
  while (column.IsNull(first)) ++first;
  simd::Extremes<T> extremes{values[first], values[first]};
  ForEachValidRow(column, [&](int32_t row) {
    extremes = {std::min(extremes.min, values[row]), std::max(extremes.max, values[row])};
  });
  return extremes;
}

bool SparkLess(double a, double b) { return a < b || (!std::isnan(a) && std::isnan(b)); }

// Ends on a whole character, since Spark takes substrings of bounds.
std::string_view ShortPrefix(std::string_view text) {
  if (text.size() <= ColumnStatistics::kMaxBoundBytes) return text;
  size_t size = ColumnStatistics::kMaxBoundBytes;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size);
}

// Not less than `text`, and short unless that is a run of the greatest byte.
std::string ShortSuccessor(std::string_view text) {
  if (text.size() <= ColumnStatistics::kMaxBoundBytes) return std::string(text);
  const size_t last = text.find_last_not_of('\xFF', ColumnStatistics::kMaxBoundBytes - 1);
  if (last == std::string_view::npos) return std::string(text);
  std::string successor(text.substr(0, last + 1));
  successor.back() = static_cast<char>(static_cast<uint8_t>(successor.back()) + 1);
  return successor;
}

}  // namespace

void ColumnStatistics::Add(const Vector& column) {
  const int32_t values =
      column.validity ? bits::Count(column.validity_words(), column.size) : column.size;
  null_count_ += column.size - values;
  const int value_bytes = type_.kind == TypeKind::kString    ? kLengthBytes
                          : type_.kind == TypeKind::kDecimal ? kDecimalBytes
                                                             : WidthInBytes(column.physical);
  plain_bytes_ += (column.size - values) * kNullBytes + values * value_bytes;
  if (values == 0) return;
  VisitPhysical(column.physical, [&]<typename T>(T) {
    if constexpr (std::is_same_v<T, StringView>) {
      AddStrings(column);
    } else if constexpr (std::is_floating_point_v<T>) {
      AddReals<T>(column);
    } else {
      AddIntegers<T>(column);
    }
  });
  has_values_ = true;
}

template <typename T>
void ColumnStatistics::AddIntegers(const Vector& column) {
  const auto [least, greatest] = IntegerExtremes<T>(column);
  if (!has_values_ || least < lower_.integer) lower_.integer = least;
  if (!has_values_ || greatest > upper_.integer) upper_.integer = greatest;
}

template <typename T>
void ColumnStatistics::AddReals(const Vector& column) {
  const T* values = column.data<T>();
  double least = has_values_ ? lower_.real : std::numeric_limits<double>::quiet_NaN();
  double greatest = has_values_ ? upper_.real : -std::numeric_limits<double>::infinity();
  ForEachValidRow(column, [&](int32_t row) {
    if (SparkLess(values[row], least)) least = values[row];
    if (SparkLess(greatest, values[row])) greatest = values[row];
  });
  lower_.real = least;
  upper_.real = greatest;
}

void ColumnStatistics::AddStrings(const Vector& column) {
  const ValueReader<StringView> values = column.reader<StringView>();
  const StringView* least = nullptr;
  const StringView* greatest = nullptr;
  int64_t bytes = 0;
  // The dictionary entries that have been compared, by their low bits.
  std::array<uint32_t, 1024> compared;
  compared.fill(UINT32_MAX);
  ForEachValidRow(column, [&](int32_t row) {
    const StringView& value = values[row];
    bytes += value.size();
    if (values.codes != nullptr) {
      const uint32_t code = values.codes[row];
      if (std::exchange(compared[code % compared.size()], code) == code) return;
    }
    if (least == nullptr) least = greatest = &value;
    if (value.tail() != least->tail() || value.head() != least->head()) {
      if (value < *least) least = &value;
    }
    if (value.tail() != greatest->tail() || value.head() != greatest->head()) {
      if (value > *greatest) greatest = &value;
    }
  });
  plain_bytes_ += bytes;
  if (!has_values_ || least->text() < lower_.text) lower_.text = ShortPrefix(least->text());
  if (!has_values_ || greatest->text() > upper_.text)
    upper_.text = ShortSuccessor(greatest->text());
}

Vector ColumnStatistics::LowerBound(MemoryPool& pool) const { return ToVector(lower_, pool); }

Vector ColumnStatistics::UpperBound(MemoryPool& pool) const { return ToVector(upper_, pool); }

Vector ColumnStatistics::ToVector(const Bound& bound, MemoryPool& pool) const {
  if (!has_values_) return Vector::AllNull(type_.physical(), 1, pool);
  Vector vector = Vector::Flat(type_.physical(), 1, pool);
  VisitPhysical(vector.physical, [&]<typename T>(T) {
    if constexpr (std::is_same_v<T, StringView>) {
      *vector.data<T>() = StringView(bound.text.data(), bound.text.size());
      CopyStringsToOwnHeap(vector, pool);
    } else if constexpr (std::is_floating_point_v<T>) {
      *vector.data<T>() = static_cast<T>(bound.real);
    } else {
      *vector.data<T>() = static_cast<T>(bound.integer);
    }
  });
  return vector;
}

}  // namespace colonnade::cache
