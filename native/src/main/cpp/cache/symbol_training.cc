// Each round encodes the sample with the last round's table, and keeps the symbols, and the
// neighbours joined into one, that cover the most bytes.
#include "cache/symbol_training.h"

#include <algorithm>
#include <tuple>

#include "common/bits.h"

namespace colonnade::cache {
namespace {

// The sample is this many pieces of this size, spread evenly.
constexpr size_t kPieceBytes = 512;
constexpr size_t kPieces = 32;
constexpr int kRounds = 7;

// A byte with no symbol costs two, so a single byte is worth more than it covers.
constexpr uint32_t kSingleByteWeight = 4;

struct Candidate {
  uint64_t word;
  uint32_t length;
  uint32_t gain;
};

// Adds up the gains of equal candidates.
class Tally {
 public:
  explicit Tally(MemoryPool& pool) : slots_(size_t{1} << kSlotBits, pool), candidates_(pool) {}

  void Add(uint64_t word, uint32_t length) {
    size_t slot = (word + length) * 0x9E3779B97F4A7C15 >> (64 - kSlotBits);
    while (slots_[slot] != 0 && (At(slot).word != word || At(slot).length != length))
      slot = (slot + 1) % slots_.size();
    if (slots_[slot] == 0) {
      candidates_.push_back({word, length, 0});
      slots_[slot] = candidates_.size();
    }
    At(slot).gain += length == 1 ? kSingleByteWeight : length;
  }

  SymbolTable TakeBest() {
    // What was seen once is more likely chance than pattern.
    std::erase_if(candidates_, [](const Candidate& c) { return c.gain == c.length; });
    std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
      return std::tie(a.gain, a.length, a.word) > std::tie(b.gain, b.length, b.word);
    });
    SymbolTable table;
    SymbolIndex index;
    for (const Candidate& candidate : candidates_) {
      if (table.size == SymbolTable::kMaxSymbols) break;
      if (index.TryAdd(candidate.word, candidate.length, table.size))
        table.Add(candidate.word, candidate.length);
    }
    candidates_.clear();
    std::ranges::fill(slots_, 0);
    return table;
  }

 private:
  static constexpr int kSlotBits = 15;
  static_assert(kPieces * kPieceBytes + 256 + SymbolTable::kMaxSymbols < 1 << kSlotBits,
                "A round has room for a new pair at every byte, every byte and every symbol");

  Candidate& At(size_t slot) { return candidates_[slots_[slot] - 1]; }

  // Positions in `candidates_`, from 1.
  PoolVector<uint16_t> slots_;
  PoolVector<Candidate> candidates_;
};

void Count(Bytes piece, const SymbolIndex& index, bool join, Tally& tally) {
  const auto first_bytes = [&](size_t at, uint32_t length) {
    return LoadUnaligned<uint64_t>(piece.data() + at) & bits::LowMask(8 * length);
  };
  uint32_t previous_length = 0;
  for (size_t at = 0; at < piece.size();) {
    const uint32_t length = index.Find(LoadUnaligned<uint64_t>(piece.data() + at)).length;
    if (length > piece.size() - at) break;
    tally.Add(first_bytes(at, length), length);
    if (join && previous_length > 0 && previous_length < SymbolTable::kMaxSymbolBytes) {
      const uint32_t joined =
          std::min<uint32_t>(previous_length + length, SymbolTable::kMaxSymbolBytes);
      tally.Add(first_bytes(at - previous_length, joined), joined);
    }
    previous_length = length;
    at += length;
  }
}

}  // namespace

SymbolTable TrainSymbols(Bytes text, MemoryPool& pool) {
  const size_t stride = std::max(kPieceBytes, text.size() / kPieces + 1);
  Tally tally(pool);
  SymbolTable table;
  for (int round = 1; round <= kRounds; ++round) {
    const SymbolIndex index(table);
    // The last round only drops the symbols that longer ones have made idle.
    for (size_t at = 0; at < text.size(); at += stride)
      Count(text.subspan(at, std::min(kPieceBytes, text.size() - at)), index, round < kRounds,
            tally);
    table = tally.TakeBest();
  }
  return table;
}

}  // namespace colonnade::cache
