#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "operator/hash/key_table.h"

namespace colonnade {

// A cache in front of a KeyTable, for keys that are dictionary codes and integers in small ranges.
// Together they make a position in an array of ids, so that only the first row of each key is
// hashed. It starts anew when a dictionary changes or an integer leaves its range.
class DirectIndex {
 public:
  DirectIndex(KeyTable& table, MemoryPool& pool) : table_(table), pool_(pool) {}

  // As KeyTable::FindOrInsert, whatever the keys. `ids` has room for kMaxBatchRows.
  void FindOrInsert(const Batch& keys, uint32_t* ids);

  // Frees the array, and lets go of the dictionaries.
  void Clear();

 private:
  // The values of one column. It takes one more position, for null.
  struct Domain {
    uint64_t value_count() const { return static_cast<uint64_t>(max) - min + 1; }

    std::shared_ptr<const Vector> dictionary;
    int64_t min;
    int64_t max;
  };

  static std::optional<Domain> DomainOf(const Vector& column);

  // Makes the array cover the keys, and returns false if that isn't possible or worthwhile.
  bool Cover(const Batch& keys);

  Buffer PositionsOf(const Batch& keys) const;

  // Looks up the keys of the `missing` rows in the table, each once, and enters them in the array.
  void Learn(const Batch& keys, const uint32_t* positions, std::span<const uint32_t> missing);

  KeyTable& table_;
  MemoryPool& pool_;
  std::vector<Domain> domains_;
  Buffer ids_by_position_;
  int batches_to_skip_ = 0;
};

}  // namespace colonnade
