#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "common/bits.h"
#include "simd/select.h"

namespace colonnade {

// Few enough that a batch's columns stay in the L2 cache between operators.
inline constexpr int32_t kMaxBatchRows = 4096;

// Some of the rows of a batch, as a bitmap. Bits past `size` are always clear.
class Selection {
 public:
  static Selection None(int32_t size) { return Selection(size); }

  static Selection All(int32_t size) { return Range(size, 0, size); }

  static Selection Range(int32_t size, int32_t begin, int32_t end) {
    Selection rows(size);
    rows.words_.fill(~uint64_t{0});
    rows.DropFrom(end);
    for (int32_t word = 0; word < begin / 64; ++word) rows.words_[word] = 0;
    if (begin % 64 != 0) rows.words_[begin / 64] &= ~bits::LowMask(begin % 64);
    return rows;
  }

  int32_t size() const { return size_; }
  int32_t word_count() const { return bits::WordCount(size_); }
  const uint64_t* words() const { return words_.data(); }

  int32_t Count() const { return bits::Count(words(), size_); }
  bool Contains(int32_t row) const { return bits::Test(words(), row); }
  void Add(int32_t row) { bits::Set(words_.data(), row); }
  void Remove(int32_t row) { bits::Clear(words_.data(), row); }

  bool IsEmpty() const {
    uint64_t any = 0;
    for (int32_t word = 0; word < word_count(); ++word) any |= words_[word];
    return any == 0;
  }

  // Keeps the rows whose bit is set. Null keeps all, as a missing validity bitmap means.
  void Intersect(const uint64_t* other) {
    if (other == nullptr) return;
    for (int32_t word = 0; word < word_count(); ++word) words_[word] &= other[word];
  }

  // Keeps the rows whose bit is clear.
  void Subtract(const uint64_t* other) {
    for (int32_t word = 0; word < word_count(); ++word) words_[word] &= ~other[word];
  }

  void Unite(const Selection& other) {
    for (int32_t word = 0; word < word_count(); ++word) words_[word] |= other.words_[word];
  }

  // Removes `row` and all after it.
  void DropFrom(int32_t row) {
    if (row % 64 != 0) words_[row / 64] &= bits::LowMask(row % 64);
    for (size_t word = bits::WordCount(row); word < words_.size(); ++word) words_[word] = 0;
  }

  // In ascending order. `visit` may remove the row that it is given.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (int32_t index = 0; index < word_count(); ++index) {
      for (uint64_t word = words_[index]; word != 0; word &= word - 1)
        visit(index * 64 + std::countr_zero(word));
    }
  }

  template <typename Predicate>
  void KeepIf(Predicate keep) {
    for (int32_t index = 0; index < word_count(); ++index) {
      uint64_t kept = 0;
      for (uint64_t word = words_[index]; word != 0; word &= word - 1) {
        const int bit = std::countr_zero(word);
        kept |= static_cast<uint64_t>(keep(index * 64 + bit)) << bit;
      }
      words_[index] = kept;
    }
  }

 private:
  explicit Selection(int32_t size) : size_(size) {}

  std::array<uint64_t, kMaxBatchRows / 64> words_{};
  int32_t size_;
};

// The rows of a Selection as ascending indices. At 16 KiB, it doesn't belong in a recursive frame.
class RowIndices {
 public:
  explicit RowIndices(const Selection& rows)
      : count_(simd::BitsToIndices(rows.words(), rows.word_count(), indices_.data())) {}

  int32_t size() const { return count_; }
  uint32_t operator[](int32_t position) const { return indices_[position]; }
  std::span<const uint32_t> span() const { return {indices_.data(), static_cast<size_t>(count_)}; }

 private:
  std::array<uint32_t, kMaxBatchRows + 16> indices_;
  int32_t count_;
};

}  // namespace colonnade
