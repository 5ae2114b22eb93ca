#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vector/batch.h"
#include "vector/string_heap.h"

namespace colonnade {

// Rows that an operator keeps, numbered from 0 in the order they came. They are copied in and
// copied out, so the store pins nobody's buffers and nobody pins its own: destroying it frees it
// all. Columns are kept in equal chunks, so growing moves nothing.
//
// Several threads may call the const methods at once.
class RowStore {
 public:
  // Gathers as a row of nulls.
  static constexpr uint32_t kNoRow = UINT32_MAX;

  RowStore(Schema schema, MemoryPool& pool);

  // About what Append will allocate, for MemoryPool::TryReserve.
  int64_t BytesToAppend(const Batch& batch) const;

  void Append(const Batch& batch);

  // How many of the leading `rows` make a batch of the right size. At least one.
  int32_t BatchableRows(std::span<const uint32_t> rows) const;

  Vector Gather(int column, std::span<const uint32_t> rows, MemoryPool& pool) const;
  Batch Gather(std::span<const uint32_t> rows, MemoryPool& pool) const;

  // A batch of consecutive rows from `first`, which must exist.
  Batch Read(uint32_t first, MemoryPool& pool) const;

  // T is the C++ type of the column's `Type::physical()`.
  template <typename T>
  const T& At(int column, uint32_t row) const {
    return columns_[column].chunks[row >> chunk_shift_].template as<T>()[row & chunk_mask_];
  }

  bool IsNull(int column, uint32_t row) const {
    const Buffer& validity = columns_[column].validity[row >> chunk_shift_];
    return validity && !bits::Test(validity.as<uint64_t>(), row & chunk_mask_);
  }

  bool has_nulls(int column) const { return columns_[column].has_nulls; }
  uint32_t row_count() const { return row_count_; }
  const Schema& schema() const { return schema_; }

 private:
  struct Column {
    std::vector<Buffer> chunks;
    // One for each chunk, absent until the chunk has a null.
    std::vector<Buffer> validity;
    bool has_nulls = false;
    // Whether every value of a wide decimal came in 64 bits, and so can leave in them.
    bool narrow = true;
    uint32_t longest_string = 0;
  };

  template <typename T>
  void AppendToChunk(Column& column, const Vector& values, int32_t first, int32_t count);

  template <typename Stored, typename Out>
  Vector GatherAs(int column, std::span<const uint32_t> rows, MemoryPool& pool) const;

  Schema schema_;
  MemoryPool* pool_;
  int chunk_shift_;
  uint32_t chunk_mask_;
  std::vector<Column> columns_;
  StringHeap strings_;
  uint32_t row_count_ = 0;
};

}  // namespace colonnade
