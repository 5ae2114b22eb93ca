#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "vector/batch.h"

namespace colonnade {

// Turns the rows that a scan finds, in pieces of any size, into batches of a good size, in order.
// It joins the small pieces that selective filters and page ends leave, and cuts those whose
// strings are too many bytes.
class BatchShaper {
 public:
  BatchShaper(int32_t max_rows, MemoryPool& pool) : max_rows_(max_rows), pool_(pool) {}

  // `max_string_bytes` bounds what the piece's long strings add up to.
  void Add(Batch piece, int64_t max_string_bytes);

  // Makes the pieces that it holds back ready.
  void Flush();

  std::optional<Batch> TakeReady();

 private:
  void AddBounded(Batch piece, int64_t string_bytes);

  int32_t max_rows_;
  MemoryPool& pool_;
  std::deque<Batch> ready_;
  std::vector<Batch> held_;
  int32_t held_rows_ = 0;
  int64_t held_string_bytes_ = 0;
};

}  // namespace colonnade
