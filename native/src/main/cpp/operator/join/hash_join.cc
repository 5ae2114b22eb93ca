#include "operator/join/hash_join.h"

#include <algorithm>
#include <stdexcept>

namespace colonnade::join {
namespace {

bool KeepsUnmatched(const JoinSide& side) {
  return side.lone_rows == LoneRows::kUnmatched || side.lone_rows == LoneRows::kAll;
}

void MatchNulls(MarkedBatch& batch, int column) {
  const uint64_t* valid = batch.rows.columns[column].validity_words();
  if (valid == nullptr) return;
  Selection nulls = Selection::All(batch.rows.row_count);
  nulls.Subtract(valid);
  batch.matched.Unite(nulls);
}

}  // namespace

HashJoin::HashJoin(JoinSpec spec, OperatorPtr probe, OperatorPtr build, SharedTable shared_table,
                   const OperatorContext& context, int64_t min_spill_bytes)
    : spec_(std::move(spec)),
      probe_input_(std::move(probe)),
      build_input_(std::move(build)),
      shared_table_(std::move(shared_table)),
      context_(context),
      min_spill_bytes_(min_spill_bytes),
      spillable_(context.pool, [this] { GiveMemoryBack(); }) {}

void HashJoin::OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) {
  // The condition must still see, and perhaps fail on, a row that would be dropped.
  if (spec_.condition) return;
  // Dropping a row early must not turn its partners into unmatched rows that come out.
  const auto [source, index] = spec_.output[column];
  if (source == JoinColumn::Source::kProbe && !KeepsUnmatched(spec_.build)) {
    probe_input_->OfferKeyFilter(index, std::move(filter));
  } else if (source == JoinColumn::Source::kBuild && !KeepsUnmatched(spec_.probe) &&
             !shared_table_) {
    build_input_->OfferKeyFilter(index, std::move(filter));
  }
}

std::optional<Batch> HashJoin::Next() {
  Lock lock(spillable_);
  try {
    while (phase_ != Phase::kEnd) {
      context_.task.CheckCancelled();
      if (std::optional<Batch> output = Step(lock)) return output;
    }
    return std::nullopt;
  } catch (...) {
    // The table may be half changed, so it must never be spilled.
    if (!lock) lock.lock();
    table_.reset();
    throw;
  }
}

std::optional<Batch> HashJoin::Step(Lock& lock) {
  if (phase_ == Phase::kStart) {
    Start(lock);
  } else if (phase_ == Phase::kBuild) {
    Build(lock);
  } else if (phase_ == Phase::kProbe) {
    return Probe(lock);
  } else if (table_ && table_->has_lone_build_rows()) {
    return table_->NextLoneBuildRows();
  } else {
    if (!table_) QueuePartitions();
    StartNextPass();
  }
  return std::nullopt;
}

void HashJoin::Start(Lock& lock) {
  lock.unlock();
  const JoinTable* shared = shared_table_ ? shared_table_() : nullptr;
  lock.lock();
  table_ = std::make_unique<TableJoin>(spec_, shared, context_);
  phase_ = Phase::kBuild;
  if (!shared) return;
  has_build_rows_ = shared->rows().row_count() > 0;
  has_null_build_key_ = spec_.null_aware && shared->has_null_key();
  FinishBuild();
}

std::optional<Batch> HashJoin::Pull(Operator& input, RunReader* run, Lock& lock) {
  if (run != nullptr) return run->Next();
  lock.unlock();
  std::optional<Batch> batch = input.Next();
  lock.lock();
  return batch;
}

bool HashJoin::HasRoomFor(const Batch& batch) {
  const JoinTable& table = table_->table();
  if (table.bytes() < min_spill_bytes_) return true;
  return table.bytes() < max_table_bytes_ && context_.pool.TryReserve(table.BytesToAppend(batch));
}

void HashJoin::Build(Lock& lock) {
  std::optional<Batch> next;
  try {
    next = Pull(*build_input_, pass_.build.get(), lock);
  } catch (const std::logic_error&) {
    throw;  // A broken invariant is ours, whoever reads the side.
  } catch (...) {
    if (!spec_.build.is_optional || !IsFirstPass() || probe_input_->Next()) throw;
    lock.lock();
    return StartNextPass();
  }
  if (!next) return FinishBuild();
  const MarkedBatch batch = MarkedBatch::Of(std::move(*next), spec_.build);
  has_build_rows_ = true;
  has_null_build_key_ |= spec_.null_aware && HasNullKey(batch.rows, spec_.build.keys);
  const bool is_full = table_ && !HasRoomFor(batch.rows);
  if (is_full && pass_.splits) SpillTable();
  if (!table_) return build_partitions_->Write(batch, Selection::All(batch.rows.row_count));
  table_->AddBuildRows(batch);
  if (is_full && pass_.build->rows_left() > 0) {
    Defer(std::move(pass_.build), NewRun(spec_.probe, context_));
    FinishBuild();
  }
}

void HashJoin::Defer(std::unique_ptr<RunReader> build, RunPtr probe) {
  later_passes_.push_back({.build = std::move(build),
                           .probe = std::make_unique<RunReader>(probe),
                           .next_pass = std::move(pass_.next_pass),
                           .level = pass_.level,
                           .splits = false});
  pass_.next_pass = std::move(probe);
}

void HashJoin::FinishBuild() {
  phase_ = Phase::kProbe;
  const bool keeps_unmatched = KeepsUnmatched(spec_.probe);
  if (spec_.probe.is_optional && (has_null_build_key_ || (!has_build_rows_ && !keeps_unmatched)))
    return StartNextPass();
  // What was reserved for the index may have gone to the input since.
  if (table_ && table_->owns_table() && pass_.splits &&
      table_->table().bytes() >= min_spill_bytes_ &&
      !context_.pool.TryReserve(table_->table().index_bytes()))
    SpillTable();
  if (!table_) return build_partitions_->Finish();
  const bool offers_filters = IsFirstPass() && !keeps_unmatched;
  table_->FinishBuild(offers_filters, pass_.next_pass);
  for (size_t key = 0; offers_filters && key < spec_.probe.keys.size(); ++key) {
    if (const auto& filter = table_->table().key_filter(key))
      probe_input_->OfferKeyFilter(spec_.probe.keys[key], filter);
  }
}

std::optional<Batch> HashJoin::Probe(Lock& lock) {
  if (table_ && table_->is_within_probe_batch()) return table_->ContinueProbe();
  std::optional<Batch> next = Pull(*probe_input_, pass_.probe.get(), lock);
  if (!next) {
    phase_ = Phase::kLoneBuildRows;
    return std::nullopt;
  }
  if (has_null_build_key_) return std::nullopt;
  MarkedBatch batch = MarkedBatch::Of(std::move(*next), spec_.probe);
  if (spec_.null_aware && has_build_rows_) MatchNulls(batch, spec_.probe.keys[0]);
  if (table_) return table_->StartProbe(std::move(batch));
  probe_partitions_->Write(batch, Selection::All(batch.rows.row_count));
  return std::nullopt;
}

void HashJoin::SpillTable() {
  has_spilled_ = true;
  build_partitions_ = std::make_unique<Partitions>(spec_.build, pass_.level, context_);
  probe_partitions_ = std::make_unique<Partitions>(spec_.probe, pass_.level, context_);
  const std::unique_ptr<TableJoin> table = std::move(table_);
  if (auto remainder = table->Spill(*build_partitions_, *probe_partitions_))
    Defer(std::make_unique<RunReader>(remainder->build), remainder->probe);
}

void HashJoin::GiveMemoryBack() {
  if (!table_ || !table_->owns_table() || table_->table().bytes() < min_spill_bytes_) return;
  // A table of the same size would only be taken away again.
  if (!IsFirstPass()) max_table_bytes_ = table_->table().bytes() / 2;
  SpillTable();
}

void HashJoin::QueuePartitions() {
  build_partitions_->Finish();
  probe_partitions_->Finish();
  for (int part = 0; part < Partitions::kCount; ++part) {
    const RunPtr& build = build_partitions_->run(part);
    const RunPtr& probe = probe_partitions_->run(part);
    const bool needs_probe_rows = spec_.probe.lone_rows != LoneRows::kNone || pass_.next_pass;
    const bool has_work = (build->row_count() > 0 && spec_.build.lone_rows != LoneRows::kNone) ||
                          (probe->row_count() > 0 && (build->row_count() > 0 || needs_probe_rows));
    if (!has_work) continue;
    later_passes_.push_back({.build = std::make_unique<RunReader>(build),
                             .probe = std::make_unique<RunReader>(probe),
                             .next_pass = pass_.next_pass,
                             .level = pass_.level + 1,
                             .splits = build->row_count() <= build_partitions_->row_count() / 2});
  }
}

void HashJoin::StartNextPass() {
  table_.reset();
  build_partitions_.reset();
  probe_partitions_.reset();
  if (later_passes_.empty()) {
    pass_ = {};
    phase_ = Phase::kEnd;
    return;
  }
  pass_ = std::move(later_passes_.back());
  later_passes_.pop_back();
  table_ = std::make_unique<TableJoin>(spec_, nullptr, context_);
  phase_ = Phase::kBuild;
}

}  // namespace colonnade::join
