#pragma once

#include <algorithm>
#include <cstdint>

#include "vector/batch.h"

namespace colonnade {

// What spilling needs beyond the usual working memory when rows are huge. An operator adds it to
// its reservations, so that the room is there when it has to spill.
class SpillHeadroom {
 public:
  void Note(const Batch& batch) {
    int64_t bytes = 0;
    for (const Vector& column : batch.columns) {
      if (column.string_heaps().empty()) continue;
      const ValueReader<StringView> strings = column.reader<StringView>();
      uint32_t longest = 0;
      for (int32_t row = 0; row < batch.row_count; ++row)
        longest = std::max(longest, strings[row].size());
      bytes += longest;
    }
    longest_row_bytes_ = std::max(longest_row_bytes_, bytes);
  }

  // At least as many bytes as the strings of any one row had.
  int64_t longest_row_bytes() const { return longest_row_bytes_; }

  // A row is gathered, encoded and compressed, and the pool rounds each copy up.
  int64_t bytes() const { return 5 * longest_row_bytes_; }

 private:
  int64_t longest_row_bytes_ = 0;
};

}  // namespace colonnade
