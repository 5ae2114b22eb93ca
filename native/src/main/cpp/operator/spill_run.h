#pragma once

#include <memory>

#include "block/block_encoder.h"
#include "operator/operator.h"

namespace colonnade {

// Batches on disk: written once, and then read in order any number of times. It holds no memory
// between calls, and a few times kBlockBytes during one. Destroying it deletes the file.
// One thread at a time.
class SpillRun {
 public:
  // What a block's rows take when flat, and so the least that a reader's batches do.
  static constexpr int64_t kBlockBytes = 64 * kKiB;

  SpillRun(Schema schema, const OperatorContext& context);

  // Creates the file at its first call, and adds to the operator's and the task's spill metrics.
  void Write(const Batch& batch);

  // Ends the writing, and closes the file. Calling it again does nothing.
  void Finish();

  // Finishes the run and reads it from its start, in batches of about `batch_bytes` at most. The
  // source holds no memory between batches, and must not outlive the run.
  std::unique_ptr<BatchSource> Read(int64_t batch_bytes = kTargetBatchBytes);

  int64_t row_count() const { return row_count_; }
  const Schema& schema() const { return schema_; }

 private:
  Schema schema_;
  OperatorContext context_;
  block::BlockEncoder encoder_;
  std::unique_ptr<SpillFile> file_;
  bool finished_ = false;
  int64_t row_count_ = 0;
};

}  // namespace colonnade
