#include "expr/evaluator.h"

#include <atomic>

#include "expr/expr.h"

namespace colonnade {

void Evaluator::Start(Batch batch) {
  static std::atomic<uint64_t> next_batch_id = 1;
  batch_ = std::move(batch);
  batch_id_ = next_batch_id.fetch_add(1, std::memory_order_relaxed);
  begin_ = end_ = 0;
}

bool Evaluator::NextRound() {
  if (error_) std::rethrow_exception(error_);
  if (end_ == batch_.row_count) {
    batch_ = {};
    end_ = 0;
    return false;
  }
  begin_ = end_;
  end_ = batch_.row_count;
  return true;
}

void Evaluator::StopAt(int32_t row, std::exception_ptr error) {
  if (row >= end_) return;
  end_ = row;
  error_ = std::move(error);
}

void KeepWhere(Expr& condition, const Batch& batch, Selection& rows, MemoryPool& pool) {
  Evaluator evaluator(pool);
  evaluator.Start(batch);
  Selection kept = Selection::None(batch.row_count);
  while (evaluator.NextRound()) {
    Selection candidates = evaluator.rows();
    candidates.Intersect(rows.words());
    Selection passed = condition.Test(evaluator, candidates).is_true;
    passed.DropFrom(evaluator.end());
    kept.Unite(passed);
  }
  rows = kept;
}

}  // namespace colonnade
