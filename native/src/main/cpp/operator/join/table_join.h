#pragma once

#include <memory>

#include "operator/join/marked_run.h"
#include "operator/join/match_marker.h"
#include "operator/join/pair_emitter.h"

namespace colonnade::join {

// The join of one table in memory: its build rows are added, probe batches are joined with it, and
// then its lone rows come out. Between any two calls it can be given up, by writing all that is
// unfinished to runs. One thread at a time.
class TableJoin {
 public:
  // `shared_table` is indexed and takes the place of build rows, or is null. Arguments outlive it.
  TableJoin(const JoinSpec& spec, const JoinTable* shared_table, const OperatorContext& context);

  const JoinTable& table() const { return *table_; }
  bool owns_table() const { return own_table_ != nullptr; }

  void AddBuildRows(const MarkedBatch& batch);

  // `next_pass` takes each probe row once it is finished here, if there are more build rows for it
  // to meet. If it is null, this table decides which probe rows come out alone.
  void FinishBuild(bool with_key_filters, RunPtr next_pass);

  // These do some of a probe batch, which may give no rows.
  std::optional<Batch> StartProbe(MarkedBatch batch);
  std::optional<Batch> ContinueProbe();
  bool is_within_probe_batch() const { return probe_.has_value(); }

  // For after the last probe batch.
  bool has_lone_build_rows() const;
  std::optional<Batch> NextLoneBuildRows();

  // What is left of a probe row that was given up among its matches.
  struct Remainder {
    // The build rows that it hadn't met, which go to no partition.
    RunPtr build;
    // Holds that row so far. The other probe rows must join it once they have met the partitions.
    RunPtr probe;
  };

  // Writes out the unfinished rows of both sides. Nothing may be called afterwards.
  std::optional<Remainder> Spill(Partitions& build, Partitions& probe);

 private:
  // As many of the leading `rows` as make a batch.
  MarkedBatch GatherBuildRows(std::span<const uint32_t> rows) const;

  // Goes on through the build rows, and gives a batch of those that are wanted, unless none is.
  template <typename Predicate>
  std::optional<MarkedBatch> NextBuildRows(Predicate is_wanted);

  const JoinSpec& spec_;
  OperatorContext context_;
  std::unique_ptr<JoinTable> own_table_;
  const JoinTable* table_;
  // A bit for each build row, if any come out alone.
  PoolVector<uint64_t> build_matched_;
  uint32_t next_build_row_ = 0;
  RunPtr next_pass_;
  std::optional<MarkedBatch> probe_;
  // After FinishBuild, one of these two exists.
  std::unique_ptr<PairEmitter> emitter_;
  std::unique_ptr<MatchMarker> marker_;
};

}  // namespace colonnade::join
