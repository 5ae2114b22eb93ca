#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "operator/hash/key_layout.h"
#include "vector/string_heap.h"

namespace colonnade {

// Numbers distinct keys from 0, in the order they first come. A `keys` batch holds just the key
// columns. Keys are copied in and copied out, so destroying the table frees all of it.
//
// Several threads may call the const methods at once, each with its own pool.
class KeyTable {
 public:
  static constexpr uint32_t kNoKey = UINT32_MAX;

  // It allocates nothing until it is given keys.
  KeyTable(Schema schema, NullKeys nulls, MemoryPool& pool);

  // About the most that FindOrInsert will allocate, for MemoryPool::TryReserve.
  int64_t BytesToGrow(const Batch& keys) const;

  // Writes an id for each row. Under NullKeys::kNeverMatch, a row with a null gets kNoKey.
  void FindOrInsert(const Batch& keys, uint32_t* ids);

  // Writes an id for each row, or kNoKey.
  void Find(const Batch& keys, uint32_t* ids, MemoryPool& scratch) const;

  // Makes room in the index for this many keys in all, which saves growing it by steps.
  int64_t BytesToReserve(int64_t key_count) const;
  void Reserve(int64_t key_count);

  // Frees the index. From then on, keys can only be read.
  void DropIndex();

  // How many of the leading `ids` make a batch of the right size. At least one.
  int32_t BatchableKeys(std::span<const uint32_t> ids) const;

  Batch Gather(std::span<const uint32_t> ids, MemoryPool& pool) const;

  uint32_t size() const { return size_; }
  const Schema& schema() const { return layout_.schema(); }

 private:
  // Linear probing, from the position that the top bits of the hash give. A slot holds enough of
  // the hash to be moved without its key, and growing writes the new index in order.
  struct ExactSlot;
  struct SaltedSlot;

  bool has_exact_slots() const { return layout_.word_count() == 1; }
  uint64_t* WordsOf(uint32_t id) const {
    return chunks_[id >> chunk_shift_].as<uint64_t>() +
           size_t{id & ((1u << chunk_shift_) - 1)} * layout_.word_count();
  }

  // The rows to look up: all but those with a null that the layout doesn't encode.
  Selection RowsToProbe(const Batch& keys) const;

  // Calls `on_missing(row, hash, empty_slot)` for the id of a key that isn't there, and
  // `on_null(row)` for that of a row outside `rows`.
  template <typename Slot, typename OnMissing, typename OnNull>
  void Probe(const PackedKeys& packed, const Selection& rows, uint32_t* ids, OnMissing on_missing,
             OnNull on_null) const;

  template <typename Slot>
  void Rehash(int slot_bits);

  bool Equals(const PackedKeys& packed, int32_t row, uint32_t id) const;
  uint32_t Append(const PackedKeys& packed, int32_t row);

  KeyLayout layout_;
  NullKeys nulls_;
  MemoryPool* pool_;
  Buffer slots_;
  int slot_bits_ = 0;
  // The words of each key, in equal chunks so that growing moves nothing.
  std::vector<Buffer> chunks_;
  int chunk_shift_;
  StringHeap strings_;
  uint32_t longest_string_ = 0;
  uint32_t size_ = 0;
  // The null of a lone key, where the layout has no room for it.
  uint32_t null_id_ = kNoKey;
};

}  // namespace colonnade
