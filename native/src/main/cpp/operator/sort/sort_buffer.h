#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "operator/operator.h"
#include "operator/sort/sort_key.h"

namespace colonnade {

// Rows that are appended, sorted stably and then read once. It takes the memory for sorting as the
// rows come, so that a spill needs little. The keys must outlive it. One thread at a time.
//
// Rows are radix-sorted by one word of their keys at a time, and only ties go on to the next.
class SortBuffer : public BatchSource {
 public:
  SortBuffer(const Schema& schema, std::span<const SortKey> keys, const OperatorContext& context)
      : context_(context), keys_(keys), rows_(schema, context.pool) {}

  // About what Append will allocate, for MemoryPool::TryReserve.
  int64_t BytesToAppend(const Batch& batch) const;

  void Append(const Batch& batch);

  // Ends the appending. Next then returns the first `limit` rows, in order.
  void Sort(int64_t limit);

  std::optional<Batch> Next() override;

  uint32_t row_count() const { return rows_.row_count(); }

 private:
  struct Entry;

  // A word of the keys: whether one of them is null, or else a part of its value.
  struct Step {
    static constexpr int kNullFlag = -1;

    size_t key;
    int part;
  };

  int64_t BytesForEntries(int64_t row_count) const;

  void LoadWords(std::span<Entry> entries, Step step) const;
  void SortByWord(std::span<Entry> entries);
  void SortByComparing(std::span<Entry> entries, size_t first_key) const;
  void SortFrom(std::span<Entry> entries, Step step, int depth);
  void SortTies(std::span<Entry> ties, Step tied_step, int depth);

  OperatorContext context_;
  std::span<const SortKey> keys_;
  RowStore rows_;
  Buffer entries_;
  Buffer scratch_;
  // The entries that are still to be read. Whatever comes after them needn't be sorted.
  Entry* next_ = nullptr;
  Entry* end_ = nullptr;
};

}  // namespace colonnade
