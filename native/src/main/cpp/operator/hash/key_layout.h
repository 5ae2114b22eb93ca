#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vector/batch.h"

namespace colonnade {

// Whether a null is a key like any other, as in grouping, or equals nothing, as in joins.
enum class NullKeys : uint8_t { kEqual, kNeverMatch };

// The keys of one batch, as a column for each word. Long strings still point into the batch.
struct PackedKeys {
  const uint64_t* word(int index) const { return storage.as<uint64_t>() + index * stride; }
  const uint64_t* hashes() const { return hash_storage.as<uint64_t>(); }

  int32_t row_count;
  size_t stride;
  Buffer storage;
  Buffer hash_storage;
};

// How key columns are packed into 64-bit words, so that equal keys have equal words whatever their
// encoding. The one exception is the pointer of a long string. Floats compare by their bits, so
// they must arrive normalised. Immutable, so any thread may call it.
class KeyLayout {
 public:
  KeyLayout(Schema schema, NullKeys nulls);

  const Schema& schema() const { return schema_; }
  int word_count() const { return word_count_; }

  // The first of the two words of each string, which are those of its view.
  std::span<const int> string_words() const { return string_words_; }

  // Whether the words tell a null from a value. If not, a null packs as zero. A lone key of 64 bits
  // doesn't spend a second word on it.
  bool encodes_nulls() const { return encodes_nulls_; }

  // A key of one word has a hash that no other key has.
  PackedKeys Pack(const Batch& keys, uint64_t seed, MemoryPool& pool) const;

  // The columns of keys whose words are consecutive in memory. Strings are copied.
  Batch Unpack(std::span<const uint64_t* const> keys, MemoryPool& pool) const;

 private:
  struct Position {
    int word = -1;
    int shift = 0;
  };

  struct Field {
    Position value;
    // Absent for values of two words, which have a pattern to spare.
    Position null_flag;
  };

  void PackColumn(size_t column, const Vector& values, PackedKeys& packed) const;
  void Hash(PackedKeys& packed, uint64_t seed, MemoryPool& pool) const;
  Vector UnpackColumn(size_t column, std::span<const uint64_t* const> keys, MemoryPool& pool) const;

  Schema schema_;
  std::vector<Field> fields_;
  std::vector<int> string_words_;
  int word_count_;
  bool encodes_nulls_;
};

// A uint64_t for each row, the same for equal keys in any encoding. Hashes with different seeds are
// independent of each other, and of where a KeyTable puts a key.
Buffer HashKeys(const Schema& schema, const Batch& keys, uint64_t seed, MemoryPool& pool);

}  // namespace colonnade
