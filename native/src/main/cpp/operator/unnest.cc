#include "operator/unnest.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "expr/unsafe_slots.h"

namespace colonnade {
namespace {

using namespace unsafe_layout;

class Unnest final : public Operator {
 public:
  Unnest(OperatorPtr input, UnnestSpec spec, MemoryPool& pool)
      : input_(std::move(input)), spec_(std::move(spec)), pool_(pool) {}

  std::optional<Batch> Next() override {
    while (true) {
      if (next_row_ == passed_.row_count && !ReadInput()) return std::nullopt;
      if (const int32_t count = ListElements(); count > 0) return Emit(count);
    }
  }

 private:
  static constexpr int32_t kNoElement = -1;

  // Consecutive elements of one row of the input.
  struct Run {
    int32_t row;
    int32_t first;
    int32_t count;
  };

  bool ReadInput() {
    passed_ = {};
    collections_ = {};
    std::optional<Batch> batch = input_->Next();
    if (!batch) return false;
    passed_ = *std::move(batch);
    collections_ = std::move(passed_.columns.back());
    passed_.columns.pop_back();
    next_row_ = 0;
    MeasurePassedRows();
    return true;
  }

  // The one that has the values of an element column.
  [[gnu::always_inline]] Bytes ArrayAt(int32_t row, int column) const {
    const Bytes bytes = BytesOf(collections_.reader<StringView>()[row]);
    if (spec_.of != UnnestSpec::Of::kMap) return bytes;
    return column == 0 ? KeysOf(bytes) : ValuesOf(bytes);
  }

  // What each repeat of a row adds to a batch, at least 1.
  void MeasurePassedRows() {
    int64_t fixed_bytes = 1;
    for (const Vector& column : passed_.columns) fixed_bytes += WidthInBytes(column.physical);
    std::fill_n(passed_bytes_.begin(), passed_.row_count, fixed_bytes);
    for (const Vector& column : passed_.columns) {
      if (column.string_heaps().empty()) continue;
      const ValueReader<StringView> strings = column.reader<StringView>();
      for (int32_t row = 0; row < column.size; ++row) passed_bytes_[row] += strings[row].size();
    }
  }

  // Fills `runs_` for the next batch, and returns its size.
  int32_t ListElements() {
    int32_t count = 0;
    int32_t row = next_row_;
    int32_t element = next_element_;
    Run* run = runs_.data();
    for (int64_t room = kTargetBatchBytes;
         row < passed_.row_count && count < kMaxBatchRows && room > 0;) {
      const int32_t size = collections_.IsNull(row) ? 0 : LeadingWord(ArrayAt(row, 0));
      const int32_t left = (size == 0 ? spec_.is_outer : size) - element;
      const int64_t bytes = passed_bytes_[row];
      int32_t taken = std::min(left, kMaxBatchRows - count);
      if (taken * bytes > room) taken = room / bytes + 1;
      if (taken > 0) *run++ = {row, size == 0 ? kNoElement : element, taken};
      count += taken;
      room -= taken * bytes;
      row += taken == left;
      element = taken == left ? 0 : element + taken;
    }
    next_row_ = row;
    next_element_ = element;
    run_count_ = run - runs_.data();
    return count;
  }

  std::span<const Run> runs() const { return {runs_.data(), run_count_}; }

  Batch Emit(int32_t count) {
    Batch result{.row_count = count};
    if (!passed_.columns.empty()) {
      std::array<uint32_t, kMaxBatchRows> rows;
      uint32_t* next = rows.data();
      for (const Run& run : runs()) next = std::fill_n(next, run.count, run.row);
      result = Gather(passed_, std::span(rows).first(count), pool_);
    }
    if (spec_.with_position) {
      result.columns.push_back(MapRuns<int32_t>(count, [](const Run& run, int32_t* out, auto) {
        std::iota(out, out + run.count, run.first);
      }));
    }
    for (int column = 0; column < std::ssize(spec_.element_types); ++column) {
      Vector& values = result.columns.emplace_back(ElementColumn(column, count));
      if (values.physical == Physical::kString) values.heaps = collections_.string_heaps();
    }
    return result;
  }

  // Calls `fill(run, out, set_null)` for each run that has elements. The others are null.
  template <typename T, typename Fill>
  Vector MapRuns(int32_t count, Fill fill) const {
    Vector values = Vector::Flat<T>(count, pool_);
    T* const start = values.data<T>();
    const auto set_null = [&](T* value) {
      *value = {};
      values.SetNull(value - start, pool_);
    };
    T* out = start;
    for (const Run run : runs()) {
      run.first == kNoElement ? set_null(out) : fill(run, out, set_null);
      out += run.count;
    }
    return values;
  }

  Vector ElementColumn(int column, int32_t count) const {
    return VisitPhysical(spec_.element_types[column].physical(), [&]<typename T>(T) {
      if (spec_.of == UnnestSpec::Of::kStructs) return FieldColumn<T>(column, count);
      return MapRuns<T>(count, [&](const Run& run, T* out, auto set_null) {
        const auto elements = Slots<T>::OfArray(ArrayAt(run.row, column));
        COLONNADE_CHECK(run.first + run.count <= elements.count(),
                        "a map has a value for each key");
        for (int32_t index = run.first; index < run.first + run.count; ++index, ++out) {
          if (elements.IsNull(index)) {
            set_null(out);
          } else {
            *out = elements[index];
          }
        }
      });
    });
  }

  template <typename T>
  Vector FieldColumn(int field, int32_t count) const {
    return MapRuns<T>(count, [&](const Run& run, T* out, auto set_null) {
      const auto structs = Slots<StringView>::OfArray(ArrayAt(run.row, field));
      for (int32_t index = run.first; index < run.first + run.count; ++index, ++out) {
        if (structs.IsNull(index)) {
          set_null(out);
          continue;
        }
        const StringView bytes = structs[index];
        const auto fields = Slots<T>::OfStruct(BytesOf(bytes), spec_.element_types.size());
        if (fields.IsNull(field)) {
          set_null(out);
        } else {
          *out = fields[field];
        }
      }
    });
  }

  OperatorPtr input_;
  const UnnestSpec spec_;
  MemoryPool& pool_;

  Batch passed_;
  Vector collections_;
  int32_t next_row_ = 0;
  int32_t next_element_ = 0;

  std::array<int64_t, kMaxBatchRows> passed_bytes_;
  std::array<Run, kMaxBatchRows> runs_;
  size_t run_count_ = 0;
};

}  // namespace

OperatorPtr MakeUnnest(OperatorPtr input, UnnestSpec spec, MemoryPool& pool) {
  return std::make_unique<Unnest>(std::move(input), std::move(spec), pool);
}

}  // namespace colonnade
