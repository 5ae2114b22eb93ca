#pragma once

#include <vector>

#include "expr/expr.h"
#include "operator/operator.h"

namespace colonnade {

// Computes its output columns for the rows that pass every condition. As in Spark's filter, a
// condition sees only the rows for which the earlier ones were true.
class FilterProject final : public Operator {
 public:
  FilterProject(OperatorContext context, OperatorPtr input, std::vector<ExprPtr> conditions,
                std::vector<ExprPtr> outputs)
      : context_(context),
        input_(std::move(input)),
        conditions_(std::move(conditions)),
        outputs_(std::move(outputs)),
        evaluator_(context.pool) {}

  std::optional<Batch> Next() override;
  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override;

  // For expressions that must see every row that Spark's would.
  void RefuseKeyFilters() { passes_key_filters_ = false; }

 private:
  OperatorContext context_;
  OperatorPtr input_;
  std::vector<ExprPtr> conditions_;
  std::vector<ExprPtr> outputs_;
  Evaluator evaluator_;
  bool passes_key_filters_ = true;
};

}  // namespace colonnade
