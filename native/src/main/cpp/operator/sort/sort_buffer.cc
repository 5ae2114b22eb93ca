#include "operator/sort/sort_buffer.h"

#include <array>

namespace colonnade {
namespace {

constexpr size_t kMaxInsertionSortRows = 24;
constexpr int kMaxRadixBits = 10;
// Rows that have tied in this many words are likely to go on, and are compared whole.
constexpr int kMaxWordDepth = 12;
constexpr size_t kRowsBetweenCancelChecks = 64 * 1024;

}  // namespace

struct [[gnu::packed]] SortBuffer::Entry {
  uint64_t word;
  uint32_t row;
};

int64_t SortBuffer::BytesForEntries(int64_t row_count) const {
  const size_t bytes = row_count * sizeof(Entry);
  return bytes <= entries_.size() ? 0 : bytes + bytes / 4;
}

int64_t SortBuffer::BytesToAppend(const Batch& batch) const {
  const int64_t entry_bytes = BytesForEntries(int64_t{row_count()} + batch.row_count);
  // The pool rounds a block up by as much as a quarter.
  const int64_t growth = entry_bytes == 0 ? 0 : entry_bytes + entry_bytes / 4 - entries_.size();
  return rows_.BytesToAppend(batch) + 2 * growth;
}

void SortBuffer::Append(const Batch& batch) {
  if (const int64_t bytes = BytesForEntries(int64_t{row_count()} + batch.row_count); bytes > 0) {
    // They hold nothing yet, so the old ones can go first.
    entries_ = scratch_ = {};
    entries_ = context_.pool.Allocate(bytes);
    scratch_ = context_.pool.Allocate(bytes);
  }
  rows_.Append(batch);
}

void SortBuffer::LoadWords(std::span<Entry> entries, Step step) const {
  const SortKey key = keys_[step.key];
  if (step.part == Step::kNullFlag) {
    for (Entry& entry : entries)
      entry.word = rows_.IsNull(key.column, entry.row) != key.nulls_first;
    return;
  }
  const uint64_t flip = key.descending ? ~uint64_t{0} : 0;
  VisitPhysical(key.type.physical(), [&]<typename T>(T) {
    for (Entry& entry : entries) {
      const T& value = rows_.At<T>(key.column, entry.row);
      if constexpr (std::is_same_v<T, StringView>) {
        entry.word = OrderWord(value, step.part * kStringBytesPerWord) ^ flip;
      } else {
        entry.word = OrderWord(value) ^ flip;
      }
    }
  });
}

// By the highest digit of the range that the words span, and then each bucket likewise.
void SortBuffer::SortByWord(std::span<Entry> entries) {
  if (entries.size() <= kMaxInsertionSortRows) {
    for (size_t sorted = 1; sorted < entries.size(); ++sorted) {
      const Entry entry = entries[sorted];
      size_t to = sorted;
      for (; to > 0 && entries[to - 1].word > entry.word; --to) entries[to] = entries[to - 1];
      entries[to] = entry;
    }
    return;
  }
  if (entries.size() >= kRowsBetweenCancelChecks) context_.task.CheckCancelled();
  uint64_t min = ~uint64_t{0};
  uint64_t max = 0;
  bool in_order = true;
  for (const Entry& entry : entries) {
    const uint64_t word = entry.word;
    in_order &= word >= max;
    min = std::min(min, word);
    max = std::max(max, word);
  }
  if (in_order) return;

  const int radix_bits = std::min<int>(kMaxRadixBits, std::bit_width(entries.size()) - 1);
  const int shift = std::max<int>(0, static_cast<int>(std::bit_width(max - min)) - radix_bits);
  std::array<uint32_t, 1 << kMaxRadixBits> storage;
  const std::span offsets(storage.data(), ((max - min) >> shift) + 1);
  std::ranges::fill(offsets, 0);
  for (const Entry& entry : entries) ++offsets[(entry.word - min) >> shift];
  uint32_t total = 0;
  for (uint32_t& offset : offsets) total += std::exchange(offset, total);
  auto* scratch = scratch_.as<Entry>();
  for (const Entry& entry : entries) scratch[offsets[(entry.word - min) >> shift]++] = entry;
  std::copy_n(scratch, entries.size(), entries.data());
  if (shift == 0) return;

  uint32_t begin = 0;
  for (const uint32_t end : offsets) {
    if (entries.data() + begin >= end_) break;
    if (end - begin > 1) SortByWord(entries.subspan(begin, end - begin));
    begin = end;
  }
}

void SortBuffer::SortByComparing(std::span<Entry> entries, size_t first_key) const {
  const std::span<const SortKey> keys = keys_.subspan(first_key);
  uint32_t comparisons = 0;
  const auto precedes = [&](const Entry& left, const Entry& right) {
    if (++comparisons % kMaxBatchRows == 0) context_.task.CheckCancelled();
    const int order = CompareRows(keys, {rows_, left.row}, {rows_, right.row});
    return order != 0 ? order < 0 : left.row < right.row;
  };
  if (!std::ranges::is_sorted(entries, precedes)) std::ranges::sort(entries, precedes);
}

// The entries tie in everything before `step`, and are in the order of their rows.
void SortBuffer::SortFrom(std::span<Entry> entries, Step step, int depth) {
  if (step.key == keys_.size()) return;
  if (depth == kMaxWordDepth || entries.size() == 2) return SortByComparing(entries, step.key);
  if (step.part == Step::kNullFlag && !rows_.has_nulls(keys_[step.key].column)) step.part = 0;
  LoadWords(entries, step);
  SortByWord(entries);
  for (size_t begin = 0, end = 0; begin < entries.size() && &entries[begin] < end_; begin = end) {
    while (end < entries.size() && entries[end].word == entries[begin].word) ++end;
    if (begin / kRowsBetweenCancelChecks != end / kRowsBetweenCancelChecks)
      context_.task.CheckCancelled();
    if (end - begin > 1) SortTies(entries.subspan(begin, end - begin), step, depth + 1);
  }
}

void SortBuffer::SortTies(std::span<Entry> ties, Step tied_step, int depth) {
  const SortKey& key = keys_[tied_step.key];
  const uint64_t word = key.descending ? ~ties[0].word : ties[0].word;
  bool key_goes_on = false;
  if (tied_step.part == Step::kNullFlag) {
    key_goes_on = !rows_.IsNull(key.column, ties[0].row);
  } else if (key.type.kind == TypeKind::kString) {
    key_goes_on = (word & 0xFF) > kStringBytesPerWord;
  } else if (key.type.is_wide_decimal() && (word == 0 || word == ~uint64_t{0})) {
    return SortByComparing(ties, tied_step.key);
  }
  SortFrom(ties,
           key_goes_on ? Step{tied_step.key, tied_step.part + 1}
                       : Step{tied_step.key + 1, Step::kNullFlag},
           depth);
}

void SortBuffer::Sort(int64_t limit) {
  const std::span entries(entries_.as<Entry>(), row_count());
  for (uint32_t row = 0; row < entries.size(); ++row) entries[row].row = row;
  next_ = entries.data();
  end_ = next_ + std::min<int64_t>(limit, row_count());
  SortFrom(entries, {0, Step::kNullFlag}, 0);
  scratch_ = {};
}

std::optional<Batch> SortBuffer::Next() {
  if (next_ == end_) return std::nullopt;
  std::array<uint32_t, kMaxBatchRows> storage;
  std::span rows(storage.data(), std::min<size_t>(end_ - next_, kMaxBatchRows));
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = next_[i].row;
  rows = rows.first(rows_.BatchableRows(rows));
  next_ += rows.size();
  return rows_.Gather(rows, context_.pool);
}

}  // namespace colonnade
