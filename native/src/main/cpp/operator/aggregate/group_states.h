// Storage that accumulators share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "operator/aggregate/row_groups.h"

namespace colonnade {

// A trivially copyable state for each group.
template <typename State>
class GroupStates {
 public:
  explicit GroupStates(MemoryPool& pool, State initial = {}) : pool_(&pool), initial_(initial) {}

  int64_t BytesToGrow(uint32_t group_count) const {
    return group_count <= capacity_ ? 0 : CapacityFor(group_count) * sizeof(State);
  }

  // New groups get the initial state.
  State* Grow(uint32_t group_count) {
    if (group_count > capacity_) {
      // States are read one by one, so they may use the padding and stay in a round block size.
      Buffer grown = pool_->Allocate(CapacityFor(group_count) * sizeof(State) - kBufferPadding);
      std::copy_n(data(), size_, grown.as<State>());
      buffer_ = std::move(grown);
      capacity_ = CapacityFor(group_count);
    }
    if (group_count > size_) std::fill(data() + size_, data() + group_count, initial_);
    size_ = std::max(size_, group_count);
    return data();
  }

  State* data() const { return buffer_.as<State>(); }
  const State& operator[](uint32_t group) const { return data()[group]; }

  // A vector of `convert(state)`.
  template <typename T, typename Convert = std::identity>
  Vector Gather(std::span<const uint32_t> groups, MemoryPool& pool, Convert convert = {}) const {
    Vector result = Vector::Flat<T>(groups.size(), pool);
    std::ranges::transform(groups, result.data<T>(), [&, states = data()](uint32_t group) {
      return static_cast<T>(std::invoke(convert, states[group]));
    });
    return result;
  }

 private:
  static size_t CapacityFor(uint32_t group_count) {
    return std::bit_ceil(std::max<size_t>(group_count, 2 * kBufferPadding));
  }

  MemoryPool* pool_;
  State initial_;
  Buffer buffer_;
  size_t capacity_ = 0;
  uint32_t size_ = 0;
};

// Makes null the rows of `values` where `is_valid(groups[row])` is false.
template <typename Predicate>
void KeepValidIf(Vector& values, std::span<const uint32_t> groups, MemoryPool& pool,
                 Predicate is_valid) {
  Buffer validity = AllocateBits(values.size, false, pool);
  bits::Generate(validity.as<uint64_t>(), values.size,
                 [&](int32_t row) { return is_valid(groups[row]); });
  if (bits::Count(validity.as<uint64_t>(), values.size) < values.size)
    values.validity = std::move(validity);
}

// Which groups have had a value. A row makes its group, so until some row lacks a value they all
// have, and nothing is stored.
class SeenGroups {
 public:
  explicit SeenGroups(MemoryPool& pool) : flags_(pool) {}

  int64_t BytesToGrow(uint32_t group_count) const { return flags_.BytesToGrow(group_count); }

  // Notes the rows whose bit is set, or all of them if `has_value` is null.
  void Add(const RowGroups& groups, const uint64_t* has_value) {
    const int32_t row_count = groups.row_count();
    if (!tracking_ && (has_value == nullptr || bits::Count(has_value, row_count) == row_count)) {
      all_seen_below_ = groups.group_count();
      return;
    }
    tracking_ = true;
    bool* flags = flags_.Grow(groups.group_count());
    Selection rows = Selection::All(row_count);
    rows.Intersect(has_value);
    if (groups.group_count() == 1) {
      flags[0] |= !rows.IsEmpty();
    } else {
      rows.ForEach([flags, ids = groups.ids()](int32_t row) { flags[ids[row]] = true; });
    }
  }

  bool Contains(uint32_t group) const {
    return group < all_seen_below_ || (tracking_ && flags_[group]);
  }

  void NullUnseen(Vector& values, std::span<const uint32_t> groups, MemoryPool& pool) const {
    if (tracking_ || all_seen_below_ == 0)
      KeepValidIf(values, groups, pool, [&](uint32_t group) { return Contains(group); });
  }

  // A boolean for each group: whether it has had no value.
  Vector GatherIsEmpty(std::span<const uint32_t> groups, MemoryPool& pool) const {
    Vector result = Vector::Flat<int8_t>(groups.size(), pool);
    std::ranges::transform(groups, result.data<int8_t>(),
                           [&](uint32_t group) { return !Contains(group); });
    return result;
  }

 private:
  GroupStates<bool> flags_;
  uint32_t all_seen_below_ = 0;
  bool tracking_ = false;
};

}  // namespace colonnade
