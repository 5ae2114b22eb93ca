#pragma once

#include <cstdint>
#include <exception>

#include "vector/batch.h"

namespace colonnade {

class Expr;

// One batch, as expressions work through it in rounds.
//
// A round starts with all the rows that are left, and an expression may end it early: at a row that
// fails, or where its results grow too large. The caller uses the rows that the round kept. So the
// rows before a bad one are emitted first, and a LIMIT that Spark would have satisfied still is.
class Evaluator {
 public:
  explicit Evaluator(MemoryPool& pool) : pool_(pool) {}

  void Start(Batch batch);

  // Starts a round, or lets go of the batch and returns false if no rows are left. Throws the error
  // that ended the last round.
  bool NextRound();

  // Those of this round, so far.
  Selection rows() const { return Selection::Range(batch_.row_count, begin_, end_); }

  // Ends the round before `row`, unless it ends there or earlier already. Without an error, `row`
  // must be past the round's first, and starts the next round.
  void StopAt(int32_t row, std::exception_ptr error = nullptr);

  const Batch& batch() const { return batch_; }
  MemoryPool& pool() const { return pool_; }
  int32_t begin() const { return begin_; }
  int32_t end() const { return end_; }

  // It differs for every batch, across evaluators too.
  uint64_t batch_id() const { return batch_id_; }

 private:
  MemoryPool& pool_;
  Batch batch_;
  uint64_t batch_id_ = 0;
  int32_t begin_ = 0;
  int32_t end_ = 0;
  std::exception_ptr error_;
};

// Keeps those of `rows` for which `condition` is true. Throws at once if a row fails.
void KeepWhere(Expr& condition, const Batch& batch, Selection& rows, MemoryPool& pool);

}  // namespace colonnade
