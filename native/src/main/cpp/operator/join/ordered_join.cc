#include "operator/join/ordered_join.h"

#include <numeric>
#include <utility>

#include "operator/sort/sort.h"

namespace colonnade::join {
namespace {

constexpr Type kRowNumber{TypeKind::kInt64};

class NumberRows final : public Operator {
 public:
  NumberRows(OperatorPtr input, MemoryPool& pool) : input_(std::move(input)), pool_(pool) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = input_->Next();
    if (!batch) return batch;
    batch->columns.push_back(Vector::Flat<int64_t>(batch->row_count, pool_));
    std::iota(batch->columns.back().data<int64_t>(),
              batch->columns.back().data<int64_t>() + batch->row_count, next_number_);
    next_number_ += batch->row_count;
    return batch;
  }

  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override {
    input_->OfferKeyFilter(column, std::move(filter));
  }

 private:
  OperatorPtr input_;
  MemoryPool& pool_;
  int64_t next_number_ = 0;
};

class Prepend final : public Operator {
 public:
  Prepend(Batch first, OperatorPtr rest) : first_(std::move(first)), rest_(std::move(rest)) {}

  std::optional<Batch> Next() override {
    return first_ ? std::exchange(first_, std::nullopt) : rest_->Next();
  }

 private:
  std::optional<Batch> first_;
  OperatorPtr rest_;
};

class SortAfterSpill final : public Operator {
 public:
  // The last column of `schema` is the row number.
  SortAfterSpill(std::unique_ptr<HashJoin> join, Schema schema, const OperatorContext& context)
      : join_(std::move(join)), schema_(std::move(schema)), context_(context) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = sort_ ? sort_->Next() : join_->Next();
    if (batch && !sort_ && join_->has_spilled()) {
      // With a pool of its own, the sort and the join can make each other spill.
      MemoryPool& pool = context_.task.memory().AddChild(context_.pool.name() + " order");
      const SortKey number{static_cast<int>(schema_.size()) - 1, kRowNumber};
      sort_ = MakeSort(std::make_unique<Prepend>(std::move(*batch), std::move(join_)), schema_,
                       {number}, kNoLimit, {context_.task, pool, context_.metrics});
      batch = sort_->Next();
    }
    if (batch) batch->columns.pop_back();
    return batch;
  }

  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override {
    join_->OfferKeyFilter(column, std::move(filter));
  }

 private:
  // The sort takes it over.
  std::unique_ptr<HashJoin> join_;
  OperatorPtr sort_;
  Schema schema_;
  OperatorContext context_;
};

}  // namespace

OperatorPtr MakeOrderedJoin(JoinSpec spec, OperatorPtr probe, OperatorPtr build,
                            HashJoin::SharedTable shared_table, const OperatorContext& context,
                            int64_t min_spill_bytes) {
  COLONNADE_CHECK(spec.build.lone_rows == LoneRows::kNone, "each ordered row has a probe row");
  spec.output.push_back({JoinColumn::Source::kProbe, static_cast<int>(spec.probe.schema.size())});
  spec.probe.schema.push_back(kRowNumber);
  Schema schema = SchemaOf(spec, spec.output);
  auto join = std::make_unique<HashJoin>(
      std::move(spec), std::make_unique<NumberRows>(std::move(probe), context.pool),
      std::move(build), std::move(shared_table), context, min_spill_bytes);
  return std::make_unique<SortAfterSpill>(std::move(join), std::move(schema), context);
}

}  // namespace colonnade::join
