#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "memory/spillable.h"
#include "operator/join/table_join.h"

namespace colonnade::join {

// Joins two inputs in whatever memory it is given. See docs/joins.md.
//
// Unless it spills, pairs and lone probe rows come out in the order of the probe input.
class HashJoin final : public Operator {
 public:
  // Spilling a table sends the whole probe side to disk too, which freeing less doesn't pay for.
  static constexpr int64_t kMinSpillBytes = 1 * kMiB;

  // Gives an indexed table of the build rows, which other tasks probe too and which outlives the
  // pipeline. Or gives null, and the join reads its build input.
  using SharedTable = std::function<const JoinTable*()>;

  // `shared_table` may be empty.
  HashJoin(JoinSpec spec, OperatorPtr probe, OperatorPtr build, SharedTable shared_table,
           const OperatorContext& context, int64_t min_spill_bytes = kMinSpillBytes);

  std::optional<Batch> Next() override;
  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override;

  bool has_spilled() const { return has_spilled_; }

 private:
  // Some build rows and the probe rows that must meet them. The first pass reads the inputs.
  struct Pass {
    std::unique_ptr<RunReader> build;
    std::unique_ptr<RunReader> probe;
    // Takes the probe rows afterwards, if they have more build rows to meet. May be null.
    RunPtr next_pass;
    int level = 0;
    // False once partitioning has stopped helping, because most of the rows have one key.
    bool splits = true;
  };

  enum class Phase { kStart, kBuild, kProbe, kLoneBuildRows, kEnd };

  using Lock = std::unique_lock<Spillable>;

  std::optional<Batch> Step(Lock& lock);
  void Start(Lock& lock);
  void Build(Lock& lock);
  void FinishBuild();
  std::optional<Batch> Probe(Lock& lock);
  void StartNextPass();

  // Of the input in the first pass, with the lock released meanwhile.
  std::optional<Batch> Pull(Operator& input, RunReader* run, Lock& lock);

  bool IsFirstPass() const { return pass_.probe == nullptr; }
  bool HasRoomFor(const Batch& batch);

  // Leaves `build` for a later pass, which this one hands its probe rows on to through `probe`.
  void Defer(std::unique_ptr<RunReader> build, RunPtr probe);

  void SpillTable();
  void QueuePartitions();
  void GiveMemoryBack();

  JoinSpec spec_;
  OperatorPtr probe_input_;
  OperatorPtr build_input_;
  SharedTable shared_table_;
  OperatorContext context_;
  int64_t min_spill_bytes_;
  int64_t max_table_bytes_ = INT64_MAX;
  // Of the whole build input.
  bool has_build_rows_ = false;
  // Set only for NOT IN, which then has no rows.
  bool has_null_build_key_ = false;
  std::atomic<bool> has_spilled_ = false;
  Phase phase_ = Phase::kStart;
  Pass pass_;
  // The last one runs next.
  std::vector<Pass> later_passes_;
  // A pass has either its table or its partitions.
  std::unique_ptr<TableJoin> table_;
  std::unique_ptr<Partitions> build_partitions_;
  std::unique_ptr<Partitions> probe_partitions_;
  Spillable spillable_;
};

}  // namespace colonnade::join
