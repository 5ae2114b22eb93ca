#include "operator/window/late_results.h"

#include <algorithm>
#include <array>

#include "common/error.h"
#include "operator/window/fold.h"
#include "simd/compare.h"

namespace colonnade {
namespace {

class LastOfGroup final : public LateResults {
 public:
  LastOfGroup(Selection Boundaries::*starts, MemoryPool& pool) : starts_(starts), pool_(pool) {}

  void Add(const Batch& values, const Boundaries& boundaries, RowQueue& results) override {
    const Selection& starts = boundaries.*starts_;
    int32_t closed_rows = 0;
    if (!starts.IsEmpty()) {
      const RowIndices start_rows(starts);
      if (start_rows[0] > 0) open_group_ = RowSpan::Repeat(values, start_rows[0] - 1, owed_rows());
      Finish(results);
      closed_rows = start_rows[start_rows.size() - 1];
    }
    if (closed_rows > 0) results.Push(RowSpan::Of(LastValues(values, starts, closed_rows)));
    open_group_ =
        RowSpan::Repeat(values, values.row_count - 1, owed_rows() + values.row_count - closed_rows);
  }

  void Finish(RowQueue& results) override { results.Push(std::exchange(open_group_, {})); }

 private:
  int64_t owed_rows() const { return open_group_.count; }

  // For the first `count` rows, after which a group starts.
  Batch LastValues(const Batch& values, const Selection& starts, int32_t count) const {
    std::array<uint32_t, kMaxBatchRows> lasts;
    uint32_t last = 0;
    for (int32_t row = count - 1; row >= 0; --row) {
      last ^= (last ^ row) & -static_cast<uint32_t>(starts.Contains(row + 1));
      lasts[row] = last;
    }
    return Gather(values, std::span(lasts).first(count), pool_);
  }

  Selection Boundaries::*starts_;
  MemoryPool& pool_;
  // The results of the last group, should it end here.
  RowSpan open_group_;
};

RowSpan Nulls(Type type, int64_t count, MemoryPool& pool) {
  // The narrow form doesn't widen the decimals that it is joined to.
  const Physical physical = type.is_wide_decimal() ? Physical::kInt64 : type.physical();
  return RowSpan::Repeat({1, {Vector::AllNull(physical, 1, pool)}}, 0, count);
}

// Makes a value null unless its row number, of those from `first`, is above `distance`.
void KeepBeyond(int32_t distance, const Vector& row_numbers, int32_t first, Vector& values,
                MemoryPool& pool) {
  Buffer validity = pool.Allocate(bits::WordCount(values.size) * 8);
  auto* words = validity.as<uint64_t>();
  const int32_t* numbers = row_numbers.data<int32_t>() + first;
  // The kernel reads whole groups of 64, which the end of the buffer may not have.
  std::array<int32_t, kMaxBatchRows> padded;
  std::fill(std::copy_n(numbers, values.size, padded.begin()),
            padded.begin() + RoundUp(values.size, 64), 0);
  std::array<int32_t, 64> bound;
  bound.fill(distance);
  simd::Compare<int32_t>(simd::Comparison::kLess, {bound.data(), 0}, {padded.data()}, values.size,
                         words);
  if (const uint64_t* valid = values.validity_words()) {
    for (int64_t word = 0; word < bits::WordCount(values.size); ++word) words[word] &= valid[word];
  }
  values.validity = std::move(validity);
}

// Two rows `distance` apart share a partition if the later one's row number is above that. So both
// shifts move the whole stream, and mask it by the row numbers at the later end.
class Lead final : public LateResults {
 public:
  Lead(Type type, int32_t distance, MemoryPool& pool)
      : type_(type), distance_(distance), pool_(pool) {}

  void Add(const Batch& values, const Boundaries& boundaries, RowQueue& results) override {
    const Vector row_numbers = row_numbers_.Next(boundaries, pool_);
    const int32_t skipped = std::min(distance_ - owed_rows_, values.row_count);
    owed_rows_ += skipped;
    Batch masked = values;
    KeepBeyond(distance_, row_numbers, 0, masked.columns[0], pool_);
    results.Push({std::move(masked), skipped, values.row_count - skipped});
  }

  void Finish(RowQueue& results) override { results.Push(Nulls(type_, owed_rows_, pool_)); }

 private:
  Type type_;
  int32_t distance_;
  MemoryPool& pool_;
  Ranking row_numbers_{WindowFunction::kRowNumber};
  int32_t owed_rows_ = 0;
};

class Lag final : public LateResults {
 public:
  Lag(Type type, int32_t distance, const OperatorContext& context)
      : type_(type), distance_(distance), pool_(context.pool), earlier_({type}, context) {}

  void Add(const Batch& values, const Boundaries& boundaries, RowQueue& results) override {
    if (earlier_.row_count() == 0) earlier_.Push(Nulls(type_, distance_, pool_));
    earlier_.Push(RowSpan::Of(values));
    const Vector row_numbers = row_numbers_.Next(boundaries, pool_);
    for (int32_t done = 0; done < values.row_count;) {
      Batch shifted = earlier_.PopJoined(values.row_count - done);
      KeepBeyond(distance_, row_numbers, done, shifted.columns[0], pool_);
      done += shifted.row_count;
      results.Push(RowSpan::Of(std::move(shifted)));
    }
  }

  void Finish(RowQueue&) override {}

 private:
  Type type_;
  int32_t distance_;
  MemoryPool& pool_;
  Ranking row_numbers_{WindowFunction::kRowNumber};
  // The last `distance_` values.
  RowQueue earlier_;
};

// Each frame is folded afresh, as in Spark, since doubles and overflows depend on where it starts.
class SlidingFold final : public LateResults {
 public:
  SlidingFold(std::unique_ptr<Fold> fold, int32_t first, int32_t last,
              const OperatorContext& context)
      : fold_(std::move(fold)), first_(first), last_(last), context_(context) {}

  void Add(const Batch& values, const Boundaries& boundaries, RowQueue& results) override {
    std::vector<RowSpan> spans;
    if (held_.count > 0) spans.push_back(std::move(held_));
    spans.push_back(RowSpan::Of(
        {values.row_count, {values.columns[0], row_numbers_.Next(boundaries, context_.pool)}}));
    held_ = RowSpan::Of(Concatenate(spans, context_.pool));
    owed_rows_ += values.row_count;
    Settle(owed_rows_ - std::max(last_, 0), results);
    const int64_t needed = owed_rows_ + std::max(-first_, 0);
    if (held_.count > needed) held_.Split(held_.count - needed);
  }

  void Finish(RowQueue& results) override { Settle(owed_rows_, results); }

 private:
  // Queues the results of the first `count` owed rows.
  void Settle(int32_t count, RowQueue& results) {
    if (count <= 0) return;
    const int32_t size = held_.batch.row_count;
    const int32_t first_row = size - owed_rows_;
    const int32_t* row_numbers = held_.batch.columns[1].data<int32_t>();
    PoolVector<FrameRows> frames(count, context_.pool);
    int32_t partition_end = size;
    for (int32_t row = size - 1; row >= first_row; --row) {
      if (row < first_row + count) {
        frames[row - first_row] = {row + std::max(first_, 1 - row_numbers[row]),
                                   std::min(row + last_ + 1, partition_end)};
      }
      if (row_numbers[row] == 1) partition_end = row;
    }
    for (int32_t done = 0; done < count; done += kMaxBatchRows) {
      context_.task.CheckCancelled();
      const int32_t rows = std::min(count - done, kMaxBatchRows);
      Vector folded =
          fold_->OverFrames(held_.batch.columns[0], std::span(frames).subspan(done, rows));
      results.Push(RowSpan::Of({rows, {std::move(folded)}}));
    }
    owed_rows_ -= count;
  }

  std::unique_ptr<Fold> fold_;
  int32_t first_;
  int32_t last_;
  OperatorContext context_;
  Ranking row_numbers_{WindowFunction::kRowNumber};
  // The latest values and their row numbers, back to the first that an owed frame has. They end
  // where their batch does, which may be longer than a batch elsewhere.
  RowSpan held_;
  int32_t owed_rows_ = 0;
};

}  // namespace

LateResultsPtr MakeLastOfGroup(Selection Boundaries::*starts, MemoryPool& pool) {
  return std::make_unique<LastOfGroup>(starts, pool);
}

LateResultsPtr MakeShift(Type type, int64_t offset, const OperatorContext& context) {
  COLONNADE_CHECK(offset >= -INT32_MAX && offset <= INT32_MAX, "an offset fits an int");
  if (offset < 0) return std::make_unique<Lag>(type, -offset, context);
  return std::make_unique<Lead>(type, offset, context.pool);
}

LateResultsPtr MakeSlidingFold(const WindowCall& call, Type argument,
                               const OperatorContext& context) {
  const int64_t first = call.frame.first.value_or(INT64_MIN);
  const int64_t last = call.frame.last.value_or(INT64_MAX);
  COLONNADE_CHECK(
      std::min(first, last) >= -kMaxSlidingOffset && std::max(first, last) <= kMaxSlidingOffset,
      "a sliding frame stays near its row");
  return std::make_unique<SlidingFold>(MakeFold(call, argument, context.pool), first, last,
                                       context);
}

}  // namespace colonnade
