// Counts, and sums of longs and doubles.
#include "common/error.h"
#include "operator/aggregate/accumulator.h"
#include "operator/aggregate/group_states.h"
#include "simd/reduce.h"

namespace colonnade {
namespace {

class Count final : public Accumulator {
 public:
  Count(const AggregateCall& call, MemoryPool& pool) : call_(call), counts_(pool) {}

  int64_t BytesToGrow(uint32_t group_count, const Batch&) const override {
    return counts_.BytesToGrow(group_count);
  }

  void Grow(uint32_t group_count) override { counts_.Grow(group_count); }

  void Add(const Batch& input, const RowGroups& groups) override {
    const Vector no_nulls;
    const Vector& values = call_.arguments.empty() ? no_nulls : input.columns[call_.arguments[0]];
    uint64_t* counts = counts_.data();
    if (call_.merges) {
      groups.Fold<uint64_t>(values, counts, [](uint64_t& count, uint64_t more) { count += more; });
    } else if (values.validity && groups.group_count() == 1) {
      counts[0] += bits::Count(values.validity_words(), input.row_count);
    } else if (values.validity || groups.runs().empty()) {
      groups.ForEachValue(values, counts, [](uint64_t& count, int32_t) { ++count; });
    } else {
      for (const RowGroups::Run& run : groups.runs()) counts[run.group] += run.rows.size();
    }
  }

  void Gather(std::span<const uint32_t> groups, MemoryPool& pool,
              std::vector<Vector>& out) const override {
    out.push_back(counts_.Gather<int64_t>(groups, pool));
  }

 private:
  const AggregateCall& call_;
  GroupStates<uint64_t> counts_;
};

template <typename T>
class Sum final : public Accumulator {
 public:
  Sum(const AggregateCall& call, MemoryPool& pool) : call_(call), sums_(pool), seen_(pool) {}

  int64_t BytesToGrow(uint32_t group_count, const Batch&) const override {
    return sums_.BytesToGrow(group_count) + seen_.BytesToGrow(group_count);
  }

  void Grow(uint32_t group_count) override { sums_.Grow(group_count); }

  void Add(const Batch& input, const RowGroups& groups) override {
    const Vector& values = input.columns[call_.arguments[0]];
    COLONNADE_CHECK(values.physical == PhysicalOf<T>(), "a sum's argument has the sum's type");
    seen_.Add(groups, values.validity_words());
    AddValues(values, groups, sums_.data());
  }

  void Gather(std::span<const uint32_t> groups, MemoryPool& pool,
              std::vector<Vector>& out) const override {
    out.push_back(sums_.template Gather<T>(groups, pool));
    seen_.NullUnseen(out.back(), groups, pool);
  }

 private:
  // One by one, since another order would round differently.
  static void AddValues(const Vector& values, const RowGroups& groups, double* sums) {
    groups.Fold<double>(values, sums, [](double& sum, double value) { sum += value; });
  }

  void AddValues(const Vector& values, const RowGroups& groups, int64_t* sums) const {
    if (groups.group_count() == 1) {
      constexpr int64_t kSafeSum = int64_t{1} << 62;
      const simd::WordSum batch =
          simd::SumWords(values.data<int64_t>(), values.validity_words(), groups.row_count());
      if (batch.is_exact() && -kSafeSum < sums[0] && sums[0] < kSafeSum) {
        sums[0] += batch.wrapped_sum;
        return;
      }
    }
    groups.Fold<int64_t>(values, sums, [this](int64_t& sum, int64_t value) {
      int64_t next;
      if (__builtin_add_overflow(sum, value, &next)) [[unlikely]]
        Overflow(sum, value);
      sum = next;
    });
  }

  [[gnu::noinline]] void Overflow(int64_t sum, int64_t value) const {
    if (!call_.raise_overflow) return;
    call_.raise_overflow(sum, value);
    ThrowInternalError("Spark raises an error for a sum that overflows", __func__);
  }

  const AggregateCall& call_;
  GroupStates<T> sums_;
  SeenGroups seen_;
};

}  // namespace

AccumulatorPtr MakeCount(const AggregateCall& call, MemoryPool& pool) {
  return std::make_unique<Count>(call, pool);
}

AccumulatorPtr MakeSum(const AggregateCall& call, MemoryPool& pool) {
  if (call.type.kind == TypeKind::kDouble) return std::make_unique<Sum<double>>(call, pool);
  return std::make_unique<Sum<int64_t>>(call, pool);
}

}  // namespace colonnade
