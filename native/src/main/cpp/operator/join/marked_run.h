// A join's rows on disk. Each carries one more column, which says whether it has had a match, so a
// row can leave memory at any point of the join. One thread at a time.
#pragma once

#include <array>
#include <memory>

#include "operator/join/join_spec.h"
#include "operator/spill_run.h"

namespace colonnade::join {

using RunPtr = std::shared_ptr<SpillRun>;

struct MarkedBatch {
  // Of an input, whose rows have matched nothing, or of a run, whose last column is taken off.
  static MarkedBatch Of(Batch batch, const JoinSide& side);

  // The selected rows as a run holds them. There is at least one.
  Batch ForRun(const Selection& selected, MemoryPool& pool) const;

  Batch rows;
  Selection matched;
};

RunPtr NewRun(const JoinSide& side, const OperatorContext& context);

// Adds the selected rows, if there are any.
void WriteTo(SpillRun& run, const MarkedBatch& batch, const Selection& selected, MemoryPool& pool);

// Reads a run, which it keeps alive. It opens the file only when it is first pulled.
class RunReader final : public BatchSource {
 public:
  explicit RunReader(RunPtr run) : run_(std::move(run)) {}

  std::optional<Batch> Next() override;

  int64_t rows_left() const { return run_->row_count() - rows_read_; }

 private:
  RunPtr run_;
  std::unique_ptr<BatchSource> source_;
  int64_t rows_read_ = 0;
};

// Splits one side among runs by its keys. Each `level` splits independently of the others.
class Partitions {
 public:
  static constexpr int kCount = 16;

  Partitions(const JoinSide& side, int level, const OperatorContext& context);

  void Write(const MarkedBatch& batch, const Selection& selected);

  // Closes the files.
  void Finish();

  const RunPtr& run(int partition) const { return runs_[partition]; }
  int64_t row_count() const { return row_count_; }

 private:
  const JoinSide& side_;
  int level_;
  MemoryPool& pool_;
  std::array<RunPtr, kCount> runs_;
  int64_t row_count_ = 0;
};

}  // namespace colonnade::join
