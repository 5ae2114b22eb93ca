// The state of variances and standard deviations, by Welford's update and Chan's merge. The order
// of operations decides the rounding, and so is Spark's.
#include "operator/aggregate/accumulator.h"
#include "operator/aggregate/group_states.h"

namespace colonnade {
namespace {

struct Spread {
  void Add(double value) {
    count += 1;
    const double distance = value - mean;
    const double shift = distance / count;
    mean += shift;
    squares += distance * (distance - shift);
  }

  void Merge(const Spread& other) {
    const double total = count + other.count;
    const double distance = other.mean - mean;
    const double shift = total == 0 ? 0 : distance / total;
    mean += shift * other.count;
    squares = squares + other.squares + distance * shift * count * other.count;
    count = total;
  }

  double count = 0;
  double mean = 0;
  double squares = 0;
};

class Moments final : public Accumulator {
 public:
  Moments(const AggregateCall& call, MemoryPool& pool) : call_(call), spreads_(pool) {}

  int64_t BytesToGrow(uint32_t group_count, const Batch&) const override {
    return spreads_.BytesToGrow(group_count);
  }

  void Grow(uint32_t group_count) override { spreads_.Grow(group_count); }

  void Add(const Batch& input, const RowGroups& groups) override {
    const Vector& first = input.columns[call_.arguments[0]];
    Spread* spreads = spreads_.data();
    if (!call_.merges)
      return groups.Fold<double>(first, spreads, [](Spread& all, double value) { all.Add(value); });
    const double* counts = first.data<double>();
    const double* means = input.columns[call_.arguments[1]].data<double>();
    const double* squares = input.columns[call_.arguments[2]].data<double>();
    groups.ForEachValue(first, spreads, [=](Spread& all, int32_t row) {
      all.Merge({counts[row], means[row], squares[row]});
    });
  }

  void Gather(std::span<const uint32_t> groups, MemoryPool& pool,
              std::vector<Vector>& out) const override {
    for (const auto field : {&Spread::count, &Spread::mean, &Spread::squares})
      out.push_back(spreads_.Gather<double>(groups, pool, field));
  }

 private:
  const AggregateCall& call_;
  GroupStates<Spread> spreads_;
};

}  // namespace

AccumulatorPtr MakeMoments(const AggregateCall& call, MemoryPool& pool) {
  return std::make_unique<Moments>(call, pool);
}

}  // namespace colonnade
