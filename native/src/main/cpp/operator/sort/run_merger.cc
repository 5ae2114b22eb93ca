#include "operator/sort/run_merger.h"

namespace colonnade {

RunMerger::RunMerger(std::vector<std::unique_ptr<SpillRun>> runs, std::span<const SortKey> keys,
                     MemoryPool& pool)
    : schema_(runs.front()->schema()), keys_(keys), pool_(pool) {
  for (std::unique_ptr<SpillRun>& run : runs) cursors_.push_back({.run = std::move(run)});
}

bool RunMerger::Load(Cursor& cursor) {
  cursor.batch = {};
  cursor.prefixes = {};
  if (cursor.reader == nullptr) cursor.reader = cursor.run->Read(kReadBytes);
  std::optional<Batch> batch = cursor.reader->Next();
  if (!batch) {
    cursor.reader.reset();
    cursor.run.reset();
    return false;
  }
  cursor.batch = *std::move(batch);
  cursor.prefixes = OrderPrefixes(keys_.front(), cursor.batch, pool_);
  cursor.row = 0;
  cursor.row_bytes = FlatBytes(cursor.batch) / cursor.batch.row_count;
  return true;
}

inline RunMerger::Head RunMerger::HeadOf(uint32_t cursor) const {
  return {cursors_[cursor].prefixes.as<uint64_t>()[cursors_[cursor].row], cursor};
}

inline bool RunMerger::Precedes(const Head& left, const Head& right) const {
  if (left.prefix != right.prefix) return left.prefix < right.prefix;
  const Cursor& first = cursors_[left.cursor];
  const Cursor& second = cursors_[right.cursor];
  const int order = CompareRows(keys_, {first.batch, first.row}, {second.batch, second.row});
  return order != 0 ? order < 0 : left.cursor < right.cursor;
}

void RunMerger::SiftDown(size_t position) {
  const Head head = heap_[position];
  for (size_t child = 2 * position + 1; child < heap_.size(); child = 2 * position + 1) {
    child += child + 1 < heap_.size() && Precedes(heap_[child + 1], heap_[child]);
    if (!Precedes(heap_[child], head)) break;
    heap_[position] = heap_[child];
    position = child;
  }
  heap_[position] = head;
}

void RunMerger::Refill() {
  if (!std::exchange(started_, true)) {
    for (uint32_t cursor = 0; cursor < cursors_.size(); ++cursor) {
      if (Load(cursors_[cursor])) heap_.push_back(HeadOf(cursor));
    }
    for (size_t position = heap_.size() / 2; position-- > 0;) SiftDown(position);
    return;
  }
  if (heap_.empty()) return;
  Cursor& top = cursors_[heap_[0].cursor];
  if (top.row < top.batch.row_count) return;
  if (Load(top)) {
    heap_[0] = HeadOf(heap_[0].cursor);
  } else {
    heap_[0] = heap_.back();
    heap_.pop_back();
  }
  if (!heap_.empty()) SiftDown(0);
}

Vector RunMerger::GatherColumn(size_t column, std::span<const Pick> picks) const {
  Physical physical =
      schema_[column].is_wide_decimal() ? Physical::kInt64 : schema_[column].physical();
  bool has_nulls = false;
  for (const Head& head : heap_) {
    const Vector& values = cursors_[head.cursor].batch.columns[column];
    if (values.physical == Physical::kInt128) physical = Physical::kInt128;
    if (values.validity) has_nulls = true;
  }
  const auto row_of = [&](int32_t i) {
    return BatchRow{cursors_[picks[i].cursor].batch, picks[i].row};
  };
  Vector result = Vector::Flat(physical, picks.size(), pool_);
  VisitPhysical(physical, [&]<typename T>(T) {
    for (int32_t i = 0; i < result.size; ++i)
      result.data<T>()[i] = row_of(i).template At<T>(column);
  });
  if (has_nulls) {
    result.validity = AllocateBits(result.size, false, pool_);
    bits::Generate(result.validity.as<uint64_t>(), result.size,
                   [&](int32_t i) { return !row_of(i).IsNull(column); });
  }
  if (physical == Physical::kString) CopyStringsToOwnHeap(result, pool_);
  return result;
}

std::optional<Batch> RunMerger::Next() {
  Refill();
  if (heap_.empty()) return std::nullopt;
  const Buffer storage = pool_.AllocateValues<Pick>(kMaxBatchRows);
  auto* picks = storage.as<Pick>();
  Batch batch;
  // A batch ends where one of its sources does, so that no source is held longer than needed.
  for (int64_t bytes = 0; batch.row_count < kMaxBatchRows && bytes < kTargetBatchBytes;) {
    const uint32_t top = heap_[0].cursor;
    Cursor& cursor = cursors_[top];
    picks[batch.row_count++] = {top, cursor.row++};
    bytes += cursor.row_bytes;
    if (cursor.row == cursor.batch.row_count) break;
    heap_[0] = HeadOf(top);
    SiftDown(0);
  }
  for (size_t column = 0; column < schema_.size(); ++column)
    batch.columns.push_back(GatherColumn(column, {picks, static_cast<size_t>(batch.row_count)}));
  return batch;
}

}  // namespace colonnade
