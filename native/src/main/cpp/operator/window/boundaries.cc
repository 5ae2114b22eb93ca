#include "operator/window/boundaries.h"

#include "common/error.h"
#include "simd/compare.h"

namespace colonnade {
namespace {

// Sets bit i where row i + 1 has the value of row i, whether or not they are null.
void FindRepeats(const Vector& key, int32_t count, uint64_t* out) {
  VisitPhysical(key.physical, [&]<typename T>(T) {
    if constexpr (sizeof(T) <= 8) {
      const T* values = key.data<T>();
      simd::Compare<T>(simd::Comparison::kEqual, {values}, {values + 1}, count, out);
    } else {
      const ValueReader<T> values = key.reader<T>();
      bits::Generate(out, count, [&](int32_t row) { return values[row] == values[row + 1]; });
    }
  });
}

// Removes the rows, other than the first, whose key differs from that of the row before.
void KeepRepeats(const Vector& key, Selection& rows) {
  std::array<uint64_t, kMaxBatchRows / 64> words{};
  FindRepeats(key, rows.size() - 1, words.data());
  const uint64_t* validity = key.validity_words();
  uint64_t carried_repeat = 0;
  uint64_t carried_valid = 0;
  for (int32_t index = 0; index < rows.word_count(); ++index) {
    const uint64_t valid = validity != nullptr ? validity[index] : ~uint64_t{0};
    const uint64_t valid_before = valid << 1 | std::exchange(carried_valid, valid >> 63);
    const uint64_t repeats = words[index] << 1 | std::exchange(carried_repeat, words[index] >> 63);
    words[index] = (valid & valid_before & repeats) | ~(valid | valid_before);
  }
  words[0] |= 1;
  rows.Intersect(words.data());
}

}  // namespace

BoundaryFinder::BoundaryFinder(const Schema& input, const std::vector<int>& partition_keys,
                               const std::vector<int>& order_keys)
    : columns_(partition_keys), partition_key_count_(partition_keys.size()) {
  columns_.insert(columns_.end(), order_keys.begin(), order_keys.end());
  for (int key = 0; key < std::ssize(columns_); ++key) keys_.push_back({key, input[columns_[key]]});
}

Boundaries BoundaryFinder::Next(const Batch& batch) {
  Batch keys = ColumnsOf(batch, columns_);
  Selection partition_starts = Selection::None(batch.row_count);
  AddStarts(std::span(keys_).first(partition_key_count_), keys, partition_starts);
  Selection peer_starts = partition_starts;
  AddStarts(std::span(keys_).subspan(partition_key_count_), keys, peer_starts);
  previous_ = std::move(keys);
  return {partition_starts, peer_starts};
}

void BoundaryFinder::AddStarts(std::span<const SortKey> keys, const Batch& batch,
                               Selection& starts) const {
  Selection repeats = Selection::All(batch.row_count);
  if (!previous_ ||
      CompareRows(keys, BatchRow{*previous_, previous_->row_count - 1}, BatchRow{batch, 0}) != 0)
    repeats.Remove(0);
  for (const SortKey& key : keys) KeepRepeats(batch.columns[key.column], repeats);
  Selection changes = Selection::All(batch.row_count);
  changes.Subtract(repeats.words());
  starts.Unite(changes);
}

Vector Ranking::Next(const Boundaries& boundaries, MemoryPool& pool) {
  const int32_t count = boundaries.partition_starts.size();
  COLONNADE_CHECK(std::max(row_number_, rank_) <= INT32_MAX - count,
                  "a window partition has fewer than 2^31 rows, as it must in Spark");
  Vector result = Vector::Flat<int32_t>(count, pool);
  int32_t row_number = row_number_;
  int32_t rank = rank_;
  // With masks for branches, since small partitions end at random.
  const auto fill = [&, out = result.data<int32_t>()](auto next) {
    for (int32_t first = 0; first < count; first += 64) {
      uint64_t partitions = boundaries.partition_starts.words()[first / 64];
      uint64_t peers = boundaries.peer_starts.words()[first / 64];
      for (int32_t row = first; row < std::min(count, first + 64); ++row) {
        out[row] = next(static_cast<int32_t>(partitions & 1) - 1, static_cast<int32_t>(peers & 1));
        partitions >>= 1;
        peers >>= 1;
      }
    }
  };
  if (function_ == WindowFunction::kRowNumber) {
    fill([&](int32_t same_partition, int32_t) {
      return row_number = (row_number & same_partition) + 1;
    });
  } else if (function_ == WindowFunction::kDenseRank) {
    fill([&](int32_t same_partition, int32_t new_peers) {
      return rank = (rank & same_partition) + new_peers;
    });
  } else {
    fill([&](int32_t same_partition, int32_t new_peers) {
      row_number = (row_number & same_partition) + 1;
      return rank = (row_number & -new_peers) | (rank & (new_peers - 1));
    });
  }
  row_number_ = row_number;
  rank_ = rank;
  return result;
}

}  // namespace colonnade
