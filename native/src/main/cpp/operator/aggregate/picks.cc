// Functions that keep one of their values: the first, the last, and the least or greatest string.
#include "operator/aggregate/accumulator.h"
#include "operator/aggregate/group_states.h"
#include "vector/string_heap.h"

namespace colonnade {
namespace {

template <typename T>
struct Kept {
  void Assign(T other, StringHeap&) { value = other; }

  T value{};
  bool is_set = false;
  bool is_valid = false;
};

template <>
struct Kept<StringView> {
  // A string takes the place of the last one, or else twice the room, so garbage stays bounded.
  void Assign(const StringView& other, StringHeap& heap) {
    value = other;
    if (other.is_inline()) return;
    if (other.size() > capacity) {
      const uint32_t grown = std::max(other.size(), 2 * capacity);
      storage = heap.Allocate(grown);
      capacity = grown;
    }
    std::memcpy(storage, other.data(), other.size());
    value = StringView(storage, other.size());
  }

  StringView value;
  uint8_t* storage = nullptr;
  uint32_t capacity = 0;
  bool is_set = false;
  bool is_valid = false;
};

template <typename T>
class Pick final : public Accumulator {
 public:
  Pick(const AggregateCall& call, MemoryPool& pool)
      : call_(call), pool_(pool), kept_(pool), strings_(pool) {}

  int64_t BytesToGrow(uint32_t group_count, const Batch& input) const override {
    const int64_t string_bytes =
        kIsString ? FlatBytes(ColumnsOf(input, std::span(call_.arguments).first(1))) : 0;
    return kept_.BytesToGrow(group_count) + string_bytes;
  }

  void Grow(uint32_t group_count) override { kept_.Grow(group_count); }

  void Add(const Batch& input, const RowGroups& groups) override {
    const Vector values = Widen(input.columns[call_.arguments[0]], call_.type, pool_);
    if (picks_by_position()) {
      AddByPosition(values, input.columns[call_.arguments[1]], groups);
    } else if constexpr (kIsString) {
      AddByOrder(values, groups);
    }
  }

  int32_t BatchableGroups(std::span<const uint32_t> groups) const override {
    if constexpr (kIsString) {
      int64_t bytes = 0;
      for (size_t i = 0; i < groups.size(); ++i) {
        if (bytes >= kTargetBatchBytes) return i;
        bytes += kept_[groups[i]].value.size();
      }
    }
    return groups.size();
  }

  void Gather(std::span<const uint32_t> groups, MemoryPool& pool,
              std::vector<Vector>& out) const override {
    out.push_back(kept_.template Gather<T>(groups, pool, &Kept<T>::value));
    KeepValidIf(out.back(), groups, pool, [&](uint32_t group) { return kept_[group].is_valid; });
    if (kIsString) CopyStringsToOwnHeap(out.back(), pool);
    if (picks_by_position())
      out.push_back(kept_.template Gather<int8_t>(groups, pool, &Kept<T>::is_set));
  }

 private:
  static constexpr bool kIsString = std::is_same_v<T, StringView>;

  bool picks_by_position() const {
    return call_.function == AggregateFunction::kFirst ||
           call_.function == AggregateFunction::kLast;
  }

  void AddByPosition(const Vector& values, const Vector& is_candidate, const RowGroups& groups) {
    const ValueReader<T> reader = values.reader<T>();
    const bool replaces = call_.function == AggregateFunction::kLast;
    groups.ForEachValue(is_candidate, kept_.data(), [&](Kept<T>& kept, int32_t row) {
      if (is_candidate.data<int8_t>()[row] == 0 || (kept.is_set && !replaces)) return;
      kept.is_set = true;
      kept.is_valid = !values.IsNull(row);
      kept.Assign(kept.is_valid ? reader[row] : T(), strings_);
    });
  }

  void AddByOrder(const Vector& values, const RowGroups& groups) {
    const ValueReader<T> reader = values.reader<T>();
    const auto better = call_.function == AggregateFunction::kMin ? std::strong_ordering::less
                                                                  : std::strong_ordering::greater;
    groups.ForEachValue(values, kept_.data(), [&](Kept<T>& kept, int32_t row) {
      if (kept.is_valid && (reader[row] <=> kept.value) != better) return;
      kept.is_valid = true;
      kept.Assign(reader[row], strings_);
    });
  }

  const AggregateCall& call_;
  MemoryPool& pool_;
  GroupStates<Kept<T>> kept_;
  StringHeap strings_;
};

}  // namespace

AccumulatorPtr MakePick(const AggregateCall& call, MemoryPool& pool) {
  return VisitPhysical(call.type.physical(), [&]<typename T>(T) -> AccumulatorPtr {
    return std::make_unique<Pick<T>>(call, pool);
  });
}

}  // namespace colonnade
