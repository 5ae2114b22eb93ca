#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <variant>

#include "shuffle/partitioner.h"

namespace colonnade::shuffle {
namespace {

// Ranks are values that sort ascending, whatever a key's direction and its place for nulls. Any
// number's is an Int128, which leaves room at both ends for null.
struct StringRank {
  // -1 or 1 for a null, and 0 otherwise.
  int8_t side;
  bool descending;
  StringView value;

  bool operator<(const StringRank& other) const {
    if (side != 0 || other.side != 0) return side < other.side;
    return descending ? other.value < value : value < other.value;
  }
};

// As Spark orders them: the zeros are equal, and so are the NaNs, which come last.
int64_t RankOfFloat(double value) {
  if (std::isnan(value)) return INT64_MAX;
  const auto magnitude = std::bit_cast<int64_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

void AppendRanks(const RangeKey& key, const Vector& column, PoolVector<Int128>& ranks) {
  constexpr auto kHighest = static_cast<Int128>(~UInt128{0} >> 1);
  VisitPhysical(column.physical, [&]<typename T>(T) {
    for (int32_t row = 0; row < column.size; ++row) {
      Int128 rank = 0;
      if (column.IsNull(row)) {
        rank = key.nulls_first != key.descending ? -kHighest : kHighest;
      } else if constexpr (std::is_floating_point_v<T>) {
        rank = RankOfFloat(column.data<T>()[row]);
      } else if constexpr (!std::is_same_v<T, StringView>) {
        rank = column.data<T>()[row];
      }
      ranks.push_back(key.descending ? -rank : rank);
    }
  });
}

void AppendRanks(const RangeKey& key, const Vector& column, PoolVector<StringRank>& ranks) {
  const ValueReader<StringView> strings = column.reader<StringView>();
  const int8_t null_side = key.nulls_first ? -1 : 1;
  for (int32_t row = 0; row < column.size; ++row)
    ranks.push_back({column.IsNull(row) ? null_side : int8_t{0}, key.descending, strings[row]});
}

// std::lower_bound with no branch on the comparisons, which nothing could predict.
template <typename Rank>
int32_t CountBelow(const Rank* bounds, int32_t count, const Rank& rank) {
  if (count == 0) return 0;
  int32_t below = 0;
  for (; count > 1; count -= count / 2)
    below += (count / 2) & -static_cast<int32_t>(bounds[below + count / 2 - 1] < rank);
  return below + (bounds[below] < rank);
}

// Works a key at a time. Each row has a range of bounds that equal it in the keys so far, and the
// next key narrows that range.
class RangePartitioner final : public Partitioner {
 public:
  RangePartitioner(const Schema& schema, std::span<const RangeKey> keys, std::vector<Batch> bounds,
                   MemoryPool& pool)
      : bounds_(std::move(bounds)), pool_(pool) {
    for (const Batch& batch : bounds_) bound_count_ += batch.row_count;
    for (const RangeKey& key : keys) {
      Ranks ranks = PoolVector<Int128>(pool);
      if (schema[key.column].kind == TypeKind::kString) ranks = PoolVector<StringRank>(pool);
      for (const Batch& batch : bounds_) {
        std::visit([&](auto& typed) { AppendRanks(key, batch.columns[keys_.size()], typed); },
                   ranks);
      }
      keys_.push_back({key, std::move(ranks)});
    }
  }

  void Assign(const Batch& batch, int32_t* partitions) override {
    std::fill_n(partitions, batch.row_count, 0);
    std::fill_n(equal_counts_.begin(), batch.row_count, bound_count_);
    for (const Key& key : keys_) {
      std::visit([&](const auto& bounds) { Narrow(key.order, bounds, batch, partitions); },
                 key.bounds);
    }
  }

 private:
  using Ranks = std::variant<PoolVector<Int128>, PoolVector<StringRank>>;

  struct Key {
    RangeKey order;
    Ranks bounds;
  };

  template <typename Rank>
  void Narrow(const RangeKey& key, const PoolVector<Rank>& bounds, const Batch& batch,
              int32_t* partitions) {
    PoolVector<Rank> ranks(pool_);
    ranks.reserve(batch.row_count);
    AppendRanks(key, batch.columns[key.column], ranks);
    for (int32_t row = 0; row < batch.row_count; ++row) {
      const Rank* first = bounds.data() + partitions[row];
      const Rank* end = first + equal_counts_[row];
      first += CountBelow(first, equal_counts_[row], ranks[row]);
      partitions[row] = first - bounds.data();
      const bool any_equal = first != end && !(ranks[row] < *first);
      equal_counts_[row] = any_equal ? std::upper_bound(first, end, ranks[row]) - first : 0;
    }
  }

  // Long strings in the ranks point into these.
  std::vector<Batch> bounds_;
  MemoryPool& pool_;
  int32_t bound_count_ = 0;
  std::vector<Key> keys_;
  std::array<int32_t, kMaxBatchRows> equal_counts_;
};

}  // namespace

PartitionerPtr MakeRangePartitioner(const Schema& schema, std::span<const RangeKey> keys,
                                    std::vector<Batch> bounds, MemoryPool& pool) {
  return std::make_unique<RangePartitioner>(schema, keys, std::move(bounds), pool);
}

}  // namespace colonnade::shuffle
