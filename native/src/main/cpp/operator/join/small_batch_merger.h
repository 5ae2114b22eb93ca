#pragma once

#include <exception>
#include <optional>

#include "operator/operator.h"
#include "vector/row_store.h"

namespace colonnade::join {

// Merges runs of tiny batches, such as a selective join gives, because each batch has a fixed cost
// in every operator above. Other batches pass untouched. Rows keep their order, and those before an
// error come out before it does.
class SmallBatchMerger final : public Operator {
 public:
  SmallBatchMerger(OperatorPtr input, Schema schema, MemoryPool& pool)
      : input_(std::move(input)), schema_(std::move(schema)), pool_(pool) {}

  std::optional<Batch> Next() override;

  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override {
    input_->OfferKeyFilter(column, std::move(filter));
  }

 private:
  // Pulls the input, and holds back what it throws.
  std::optional<Batch> Pull();

  OperatorPtr input_;
  Schema schema_;
  MemoryPool& pool_;
  std::optional<Batch> held_;
  std::exception_ptr failure_;
  bool ended_ = false;
  // Grows from one, so that a LIMIT above doesn't wait for rows that it has no need of.
  int32_t batches_to_merge_ = 1;
};

}  // namespace colonnade::join
