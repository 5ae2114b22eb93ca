#include "operator/join/integer_keys.h"

#include <algorithm>
#include <bit>

namespace colonnade::join {
namespace {

// With its ranks, a bitmap takes 3 bytes for 16 values.
constexpr uint64_t kAlwaysDenseValues = uint64_t{1} << 22;
constexpr uint64_t kDenseValuesPerRow = 192;
constexpr uint64_t kMaxDenseValues = uint64_t{1} << 31;

template <typename Visitor>
void VisitKeyType(Physical physical, Visitor visit) {
  physical == Physical::kInt32 ? visit(int32_t{}) : visit(int64_t{});
}

template <typename Visitor>
void ForEachKey(const RowStore& rows, int column, Visitor visit) {
  const bool has_nulls = rows.has_nulls(column);
  VisitKeyType(rows.schema()[column].physical(), [&]<typename Key>(Key) {
    for (uint32_t row = 0, end = rows.row_count(); row < end; ++row) {
      if (!has_nulls || !rows.IsNull(column, row)) visit(int64_t{rows.At<Key>(column, row)});
    }
  });
}

uint64_t Distance(int64_t from, int64_t to) {
  return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
}

template <typename Set>
void KeepMembers(const Set& set, const Vector& keys, Selection& rows) {
  std::array<uint64_t, kMaxBatchRows / 64> members;
  VisitKeyType(keys.physical, [&]<typename Key>(Key) {
    simd::TestKeys(set, keys.data<Key>(), rows.size(), members.data());
  });
  rows.Intersect(members.data());
  rows.Intersect(keys.validity_words());
}

}  // namespace

bool IsIntegerKey(Type type) {
  return type.physical() == Physical::kInt32 || type.physical() == Physical::kInt64;
}

KeyRange KeyRange::Of(const RowStore& rows, int column) {
  int64_t min = INT64_MAX;
  int64_t max = INT64_MIN;
  ForEachKey(rows, column, [&](int64_t key) {
    min = std::min(min, key);
    max = std::max(max, key);
  });
  return min <= max ? KeyRange{min, max} : KeyRange{0, 0};
}

bool KeyRange::IsDense(int64_t row_count) const {
  return Distance(min, max) <
         std::clamp(row_count * kDenseValuesPerRow, kAlwaysDenseValues, kMaxDenseValues);
}

BitmapKeyFilter::BitmapKeyFilter(const RowStore& rows, int column, KeyRange range,
                                 MemoryPool& pool) {
  const auto span = static_cast<uint32_t>(Distance(range.min, range.max) + 1);
  words_ = pool.AllocateZeroed(bits::WordCount(int64_t{span} + 1) * 8);
  bitmap_ = {words_.as<uint32_t>(), range.min, span};
  ForEachKey(rows, column, [words = words_.as<uint64_t>(), range](int64_t key) {
    bits::Set(words, Distance(range.min, key));
  });
}

void BitmapKeyFilter::Apply(const Vector& keys, Selection& rows) const {
  KeepMembers(bitmap_, keys, rows);
}

BloomKeyFilter::BloomKeyFilter(const RowStore& rows, int column, MemoryPool& pool) {
  // From 16 to 32 bits a key.
  const int word_bits = std::clamp<int>(std::bit_width(rows.row_count() / 2), 8, 31);
  words_ = pool.AllocateZeroed(sizeof(uint32_t) << word_bits);
  bloom_ = {words_.as<uint32_t>(), word_bits};
  // Whatever lies under a null is added too, which is harmless.
  ForEachBatchOf(rows, {&column, 1}, pool, [&](uint32_t, const Batch& batch) {
    VisitKeyType(batch.columns[0].physical, [&]<typename Key>(Key) {
      simd::AddKeys(bloom_, batch.columns[0].data<Key>(), batch.row_count);
    });
  });
}

void BloomKeyFilter::Apply(const Vector& keys, Selection& rows) const {
  KeepMembers(bloom_, keys, rows);
}

DenseKeyIndex::DenseKeyIndex(std::shared_ptr<const BitmapKeyFilter> keys, MemoryPool& pool)
    : keys_(std::move(keys)) {
  const size_t word_count = keys_->words_.size() / 8;
  ranks_ = pool.Allocate(word_count * sizeof(uint32_t));
  const auto* words = keys_->words_.as<uint64_t>();
  auto* ranks = ranks_.as<uint32_t>();
  uint32_t rank = 0;
  for (size_t word = 0; word < word_count; ++word) {
    ranks[word] = rank;
    rank += std::popcount(words[word]);
  }
  size_ = rank;
}

void DenseKeyIndex::Find(const Vector& keys, std::span<const uint32_t> rows, uint32_t* ids) const {
  const auto* words = keys_->words_.as<uint64_t>();
  const auto* ranks = ranks_.as<uint32_t>();
  const int64_t min = keys_->bitmap_.min;
  VisitKeyType(keys.physical, [&]<typename Key>(Key) {
    const Key* values = keys.data<Key>();
    if (size_ == keys_->bitmap_.span) {
      for (const uint32_t row : rows) *ids++ = Distance(min, values[row]);
      return;
    }
    for (const uint32_t row : rows) {
      const uint64_t bit = Distance(min, values[row]);
      *ids++ = ranks[bit / 64] + std::popcount(words[bit / 64] & ((uint64_t{1} << bit % 64) - 1));
    }
  });
}

}  // namespace colonnade::join
