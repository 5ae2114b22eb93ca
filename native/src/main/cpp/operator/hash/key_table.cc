#include "operator/hash/key_table.h"

#include <algorithm>
#include <bit>

#include "common/error.h"

namespace colonnade {
namespace {

constexpr int kMinSlotBits = 10;
constexpr int kMaxSlotBits = 32;
// An index of up to this many bits stays in the L2 cache, where prefetching only costs.
constexpr int kCachedSlotBits = 14;
constexpr int32_t kPrefetchRows = 24;
constexpr int64_t kChunkBytes = 64 * kKiB;

// The index is at most 5/8 full. Small ones stay emptier, which saves mispredicted branches.
int SlotBitsFor(int64_t key_count) {
  const uint64_t slots = key_count <= 1 << kCachedSlotBits ? key_count * 3 : key_count * 8 / 5;
  return std::max<int>(kMinSlotBits, std::bit_width(slots));
}

}  // namespace

// The whole hash of a one-word key, which stands for the key itself. A zeroed slot is empty.
struct [[gnu::packed]] KeyTable::ExactSlot {
  static constexpr bool kExact = true;

  bool Matches(uint64_t other) const { return hash == other; }
  uint64_t top_bits() const { return hash; }
  void Fill(uint64_t key_hash, uint32_t id) { *this = {key_hash, id + 1}; }

  uint64_t hash;
  uint32_t id_plus_one;
};

struct KeyTable::SaltedSlot {
  static constexpr bool kExact = false;

  bool Matches(uint64_t hash) const { return salt == hash >> 32; }
  uint64_t top_bits() const { return uint64_t{salt} << 32; }
  void Fill(uint64_t hash, uint32_t id) { *this = {static_cast<uint32_t>(hash >> 32), id + 1}; }

  uint32_t salt;
  uint32_t id_plus_one;
};

KeyTable::KeyTable(Schema schema, NullKeys nulls, MemoryPool& pool)
    : layout_(std::move(schema), nulls),
      nulls_(nulls),
      pool_(&pool),
      chunk_shift_(std::bit_width<uint64_t>((kChunkBytes / 8 / layout_.word_count()) | 8) - 1),
      strings_(pool) {}

int64_t KeyTable::BytesToReserve(int64_t key_count) const {
  const int slot_bits = SlotBitsFor(key_count);
  if (slot_bits <= slot_bits_) return 0;
  return (has_exact_slots() ? sizeof(ExactSlot) : sizeof(SaltedSlot)) << slot_bits;
}

int64_t KeyTable::BytesToGrow(const Batch& keys) const {
  // Packed, hashed and stored.
  const int64_t word_bytes = int64_t{keys.row_count} * (2 * layout_.word_count() + 2) * 8;
  const int64_t string_bytes = layout_.string_words().empty() ? 0 : FlatBytes(keys);
  return BytesToReserve(int64_t{size_} + keys.row_count) + word_bytes + string_bytes + kChunkBytes;
}

template <typename Slot>
void KeyTable::Rehash(int slot_bits) {
  // Slots are read one by one, so they may use the padding and stay in a round block size.
  const size_t bytes = sizeof(Slot) << slot_bits;
  Buffer grown = pool_->Allocate(bytes - kBufferPadding);
  std::memset(grown.data(), 0, bytes);
  Slot* to = grown.as<Slot>();
  const uint64_t mask = bits::LowMask(slot_bits);
  for (const Slot& slot : std::span(slots_.as<Slot>(), slots_ ? size_t{1} << slot_bits_ : 0)) {
    if (slot.id_plus_one == 0) continue;
    uint64_t position = slot.top_bits() >> (64 - slot_bits);
    while (to[position].id_plus_one != 0) position = (position + 1) & mask;
    to[position] = slot;
  }
  slots_ = std::move(grown);
  slot_bits_ = slot_bits;
}

void KeyTable::Reserve(int64_t key_count) {
  COLONNADE_CHECK(slots_ || size_ == 0, "a table is not searched after its index is dropped");
  const int slot_bits = SlotBitsFor(key_count);
  if (slot_bits <= slot_bits_) return;
  COLONNADE_CHECK(slot_bits <= kMaxSlotBits, "a table has at most 2^32 slots");
  has_exact_slots() ? Rehash<ExactSlot>(slot_bits) : Rehash<SaltedSlot>(slot_bits);
}

void KeyTable::DropIndex() {
  slots_ = {};
  slot_bits_ = 0;
}

inline bool KeyTable::Equals(const PackedKeys& packed, int32_t row, uint32_t id) const {
  const uint64_t* stored = WordsOf(id);
  const int word_count = layout_.word_count();
  uint64_t difference = 0;
  for (int word = 0; word < word_count; ++word) difference |= stored[word] ^ packed.word(word)[row];
  if (difference == 0) return true;

  // Long strings may be equal at different addresses.
  int word = 0;
  for (const int string_word : layout_.string_words()) {
    for (; word < string_word; ++word) {
      if (stored[word] != packed.word(word)[row]) return false;
    }
    if (StringView::FromWords(stored[word], stored[word + 1]) !=
        StringView::FromWords(packed.word(word)[row], packed.word(word + 1)[row]))
      return false;
    word += 2;
  }
  for (; word < word_count; ++word) {
    if (stored[word] != packed.word(word)[row]) return false;
  }
  return true;
}

inline uint32_t KeyTable::Append(const PackedKeys& packed, int32_t row) {
  const int word_count = layout_.word_count();
  if (size_ >> chunk_shift_ == chunks_.size()) [[unlikely]]
    chunks_.push_back(pool_->Allocate((size_t{8} * word_count << chunk_shift_) - kBufferPadding));
  uint64_t* stored = WordsOf(size_);
  for (int word = 0; word < word_count; ++word) stored[word] = packed.word(word)[row];
  for (const int word : layout_.string_words()) {
    const StringView copy = strings_.Copy(StringView::FromWords(stored[word], stored[word + 1]));
    stored[word + 1] = copy.tail();
    longest_string_ = std::max(longest_string_, copy.size());
  }
  return size_++;
}

Selection KeyTable::RowsToProbe(const Batch& keys) const {
  Selection rows = Selection::All(keys.row_count);
  if (layout_.encodes_nulls()) return rows;
  for (const Vector& column : keys.columns) rows.Intersect(column.validity_words());
  return rows;
}

template <typename Slot, typename OnMissing, typename OnNull>
void KeyTable::Probe(const PackedKeys& packed, const Selection& rows, uint32_t* __restrict ids,
                     OnMissing on_missing, OnNull on_null) const {
  const int32_t count = packed.row_count;
  const uint64_t* hashes = packed.hashes();
  Slot* slots = slots_.as<Slot>();
  const int shift = 64 - slot_bits_;
  const uint64_t mask = bits::LowMask(slot_bits_);
  const bool has_nulls = rows.Count() < count;
  const int32_t prefetch_end = slot_bits_ > kCachedSlotBits ? count - kPrefetchRows : 0;
  for (int32_t row = 0; row < count; ++row) {
    if (row < prefetch_end) {
      // A probe often goes on into the next cache line.
      const Slot* ahead = slots + (hashes[row + kPrefetchRows] >> shift);
      __builtin_prefetch(ahead);
      __builtin_prefetch(ahead + 3);
      if constexpr (!Slot::kExact) {
        // This slot has arrived by now, so the key that it names can be fetched in turn.
        const uint64_t hash = hashes[row + kPrefetchRows / 2];
        const Slot slot = slots[hash >> shift];
        if (slot.Matches(hash) && slot.id_plus_one != 0)
          __builtin_prefetch(WordsOf(slot.id_plus_one - 1));
      }
    }
    if (has_nulls && !rows.Contains(row)) {
      ids[row] = on_null(row);
      continue;
    }
    const uint64_t hash = hashes[row];
    for (uint64_t position = hash >> shift;; position = (position + 1) & mask) {
      Slot& slot = slots[position];
      if (slot.id_plus_one == 0) {
        ids[row] = on_missing(row, hash, slot);
        break;
      }
      if (slot.Matches(hash) && (Slot::kExact || Equals(packed, row, slot.id_plus_one - 1))) {
        ids[row] = slot.id_plus_one - 1;
        break;
      }
    }
  }
}

void KeyTable::FindOrInsert(const Batch& keys, uint32_t* ids) {
  Reserve(int64_t{size_} + keys.row_count);
  const PackedKeys packed = layout_.Pack(keys, 0, *pool_);
  const auto insert = [&](int32_t row, uint64_t hash, auto& slot) {
    const uint32_t id = Append(packed, row);
    slot.Fill(hash, id);
    return id;
  };
  const auto on_null = [&](int32_t row) {
    if (nulls_ == NullKeys::kEqual && null_id_ == kNoKey) null_id_ = Append(packed, row);
    return null_id_;
  };
  const Selection rows = RowsToProbe(keys);
  has_exact_slots() ? Probe<ExactSlot>(packed, rows, ids, insert, on_null)
                    : Probe<SaltedSlot>(packed, rows, ids, insert, on_null);
}

void KeyTable::Find(const Batch& keys, uint32_t* ids, MemoryPool& scratch) const {
  if (size_ == 0) return static_cast<void>(std::fill_n(ids, keys.row_count, kNoKey));
  COLONNADE_CHECK(slots_, "a table is not searched after its index is dropped");
  const PackedKeys packed = layout_.Pack(keys, 0, scratch);
  const auto missing = [](int32_t, uint64_t, const auto&) { return kNoKey; };
  const auto on_null = [&](int32_t) { return null_id_; };
  const Selection rows = RowsToProbe(keys);
  has_exact_slots() ? Probe<ExactSlot>(packed, rows, ids, missing, on_null)
                    : Probe<SaltedSlot>(packed, rows, ids, missing, on_null);
}

int32_t KeyTable::BatchableKeys(std::span<const uint32_t> ids) const {
  const int32_t count = std::min<size_t>(ids.size(), BatchRowsFor(schema()));
  const int64_t longest_key = int64_t{longest_string_} * std::ssize(layout_.string_words());
  if (longest_key * count <= kTargetBatchBytes) return count;
  int64_t bytes = 0;
  for (int32_t i = 0; i < count; ++i) {
    if (bytes >= kTargetBatchBytes) return i;
    for (const int word : layout_.string_words())
      bytes += static_cast<uint32_t>(WordsOf(ids[i])[word]);
  }
  return count;
}

Batch KeyTable::Gather(std::span<const uint32_t> ids, MemoryPool& pool) const {
  const Buffer storage = pool.AllocateValues<const uint64_t*>(ids.size());
  const std::span keys(storage.as<const uint64_t*>(), ids.size());
  std::ranges::transform(ids, keys.begin(), [&](uint32_t id) { return WordsOf(id); });
  Batch batch = layout_.Unpack(keys, pool);
  for (size_t row = 0; null_id_ != kNoKey && row < ids.size(); ++row) {
    if (ids[row] == null_id_) batch.columns[0].SetNull(row, pool);
  }
  return batch;
}

}  // namespace colonnade
