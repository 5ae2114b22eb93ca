#pragma once

#include <memory>
#include <span>
#include <vector>

#include "operator/sort/sort_key.h"
#include "operator/spill_run.h"

namespace colonnade {

// Merges sorted runs, with ties going to the earlier run. It holds a small batch of each, and
// deletes a run as soon as it has been read. The keys must outlive it. One thread at a time.
class RunMerger : public BatchSource {
 public:
  // What it reads of a run at a time, unless a row is larger.
  static constexpr int64_t kReadBytes = 128 * kKiB;

  RunMerger(std::vector<std::unique_ptr<SpillRun>> runs, std::span<const SortKey> keys,
            MemoryPool& pool);

  std::optional<Batch> Next() override;

 private:
  struct Cursor {
    std::unique_ptr<SpillRun> run;
    std::unique_ptr<BatchSource> reader;
    Batch batch;
    Buffer prefixes;
    int32_t row = 0;
    // The average of the batch's rows.
    int64_t row_bytes = 0;
  };

  struct Head {
    uint64_t prefix;
    uint32_t cursor;
  };

  struct Pick {
    uint32_t cursor;
    int32_t row;
  };

  // Reads the next batch. Returns false, and frees the run, at its end.
  bool Load(Cursor& cursor);

  // Moves past the batch that the last call used up, or loads the first ones.
  void Refill();

  Head HeadOf(uint32_t cursor) const;
  bool Precedes(const Head& left, const Head& right) const;
  void SiftDown(size_t position);
  Vector GatherColumn(size_t column, std::span<const Pick> picks) const;

  Schema schema_;
  std::span<const SortKey> keys_;
  MemoryPool& pool_;
  std::vector<Cursor> cursors_;
  // A binary heap of the cursors that have rows left, with the next row's on top.
  std::vector<Head> heap_;
  bool started_ = false;
};

}  // namespace colonnade
