#include "operator/sort/sort.h"

#include <mutex>

#include "memory/spillable.h"
#include "operator/sort/run_merger.h"
#include "operator/sort/sort_buffer.h"
#include "operator/spill_headroom.h"

namespace colonnade {
namespace {

// Rows don't make way for a batch while they are this few, or runs would be tiny.
constexpr int64_t kMinSpillBytes = 512 * kKiB;
// A merge can't give its memory back, so it holds little.
constexpr int64_t kMaxMergeBytes = 8 * kMiB;
constexpr int64_t kMaxRunsPerMerge = 48;
// Under a limit, the surplus rows are dropped once there are this many, and as many as the limit.
constexpr int64_t kMinSurplusRows = 1024;

class Sort final : public Operator {
 public:
  Sort(OperatorPtr input, Schema schema, std::vector<SortKey> keys, int64_t limit,
       const OperatorContext& context)
      : context_(context),
        input_(std::move(input)),
        schema_(std::move(schema)),
        keys_(std::move(keys)),
        limit_(limit),
        spillable_(context.pool, [this] { Spill(); }) {}

  std::optional<Batch> Next() override {
    if (input_ != nullptr) ReadInput();
    context_.task.CheckCancelled();
    const std::lock_guard lock(spillable_);
    if (!runs_.empty()) StartMerge();
    std::optional<Batch> batch;
    if (buffer_ != nullptr) batch = buffer_->Next();
    if (merger_ != nullptr) batch = merger_->Next();
    if (!batch) {
      buffer_.reset();
      merger_.reset();
    }
    return batch;
  }

  // Dropping rows early would let others into the limit.
  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override {
    if (limit_ == kNoLimit && input_ != nullptr) input_->OfferKeyFilter(column, std::move(filter));
  }

 private:
  void ReadInput() {
    while (std::optional<Batch> batch = input_->Next()) {
      context_.task.CheckCancelled();
      const std::lock_guard lock(spillable_);
      if (cutoff_) batch = RowsBefore(*cutoff_, *batch);
      if (batch) Append(*batch);
    }
    input_.reset();
    const std::lock_guard lock(spillable_);
    cutoff_.reset();
    if (!runs_.empty()) return Spill();
    if (buffer_ != nullptr) buffer_->Sort(limit_);
    sorted_ = true;
  }

  std::optional<Batch> RowsBefore(const Batch& cutoff, const Batch& batch) const {
    const uint64_t bound = *OrderPrefixes(keys_.front(), cutoff, context_.pool).as<uint64_t>();
    const Buffer storage = OrderPrefixes(keys_.front(), batch, context_.pool);
    Selection rows = Selection::All(batch.row_count);
    rows.KeepIf([&, prefixes = storage.as<uint64_t>()](int32_t row) {
      return prefixes[row] != bound ? prefixes[row] < bound
                                    : CompareRows(keys_, {batch, row}, {cutoff, 0}) < 0;
    });
    if (rows.IsEmpty()) return std::nullopt;
    return Select(batch, rows, context_.pool);
  }

  void Append(const Batch& batch) {
    MemoryPool& pool = context_.pool;
    headroom_.Note(batch);
    if (buffer_ != nullptr && pool.used_bytes() >= kMinSpillBytes &&
        !pool.TryReserve(buffer_->BytesToAppend(batch) + headroom_.bytes()))
      Spill();
    if (buffer_ == nullptr) buffer_ = std::make_unique<SortBuffer>(schema_, keys_, context_);
    buffer_->Append(batch);
    if (buffer_->row_count() - limit_ < std::max(limit_, kMinSurplusRows)) return;
    // The rows that stay are copied, and could be the large ones.
    pool.TryReserve(pool.used_bytes() + headroom_.bytes()) ? DropSurplus() : Spill();
  }

  void DropSurplus() {
    auto kept = std::make_unique<SortBuffer>(schema_, keys_, context_);
    DrainBuffer([&](const Batch& batch) { kept->Append(batch); });
    buffer_ = std::move(kept);
  }

  // Passes on the buffered rows that are within the limit, in order, and frees the buffer.
  template <typename Consumer>
  void DrainBuffer(Consumer consume) {
    if (!sorted_) buffer_->Sort(limit_);
    int64_t row_count = 0;
    while (const std::optional<Batch> batch = buffer_->Next()) {
      context_.task.CheckCancelled();
      consume(*batch);
      row_count += batch->row_count;
      if (row_count < limit_ || sorted_) continue;
      const uint32_t last = batch->row_count - 1;
      cutoff_ = Gather(*batch, {&last, 1}, context_.pool);
    }
    buffer_.reset();
  }

  void Spill() {
    if (buffer_ == nullptr) return;
    auto run = std::make_unique<SpillRun>(schema_, context_);
    DrainBuffer([&](const Batch& batch) { run->Write(batch); });
    run->Finish();
    runs_.push_back(std::move(run));
  }

  size_t RunsPerMerge() {
    const int64_t run_bytes = RunMerger::kReadBytes + headroom_.longest_row_bytes();
    int64_t count = std::min({std::ssize(runs_), kMaxRunsPerMerge, kMaxMergeBytes / run_bytes});
    while (count > 2 && !context_.pool.TryReserve(count * run_bytes + headroom_.bytes()))
      count /= 2;
    return std::max<int64_t>(count, 2);
  }

  // Merges neighbours, which keeps the sort stable, until one merge can take all that are left.
  void StartMerge() {
    size_t first = 0;
    for (size_t width = RunsPerMerge(); runs_.size() > width; width = RunsPerMerge()) {
      const size_t count = std::min(width, runs_.size() - width + 1);
      if (first + count > runs_.size()) first = 0;
      const auto begin = runs_.begin() + first;
      RunMerger merger({std::move_iterator(begin), std::move_iterator(begin + count)}, keys_,
                       context_.pool);
      runs_.erase(begin + 1, begin + count);
      runs_[first] = std::make_unique<SpillRun>(schema_, context_);
      SpillRun& merged = *runs_[first++];
      while (const std::optional<Batch> batch = merger.Next()) {
        context_.task.CheckCancelled();
        merged.Write(*batch);
        if (merged.row_count() >= limit_) break;
      }
      merged.Finish();
    }
    merger_ = std::make_unique<RunMerger>(std::exchange(runs_, {}), keys_, context_.pool);
  }

  OperatorContext context_;
  // Null once it has ended.
  OperatorPtr input_;
  const Schema schema_;
  const std::vector<SortKey> keys_;
  const int64_t limit_;

  std::unique_ptr<SortBuffer> buffer_;
  // Whether the buffer holds the whole output, and is being read.
  bool sorted_ = false;
  // A row that `limit_` rows are known not to come after, so that only earlier ones matter.
  std::optional<Batch> cutoff_;
  // In the order of the input.
  std::vector<std::unique_ptr<SpillRun>> runs_;
  SpillHeadroom headroom_;
  std::unique_ptr<RunMerger> merger_;

  Spillable spillable_;
};

}  // namespace

OperatorPtr MakeSort(OperatorPtr input, Schema schema, std::vector<SortKey> keys, int64_t limit,
                     const OperatorContext& context) {
  auto sort =
      std::make_unique<Sort>(std::move(input), std::move(schema), std::move(keys), limit, context);
  if (limit == kNoLimit) return sort;
  // Each run may have as many rows as the limit.
  return MakeLimit(std::move(sort), 0, limit, context);
}

}  // namespace colonnade
