#include "operator/project.h"

namespace colonnade {

std::optional<Batch> FilterProject::Next() {
  while (true) {
    while (!evaluator_.NextRound()) {
      std::optional<Batch> batch = input_->Next();
      if (!batch) return std::nullopt;
      evaluator_.Start(std::move(*batch));
    }
    Selection rows = evaluator_.rows();
    for (const ExprPtr& condition : conditions_) {
      if (!rows.IsEmpty()) rows = condition->Test(evaluator_, rows).is_true;
    }
    if (rows.IsEmpty()) continue;

    Batch result{.row_count = rows.size()};
    result.columns.reserve(outputs_.size());
    for (const ExprPtr& output : outputs_)
      result.columns.push_back(Materialize(output->Evaluate(evaluator_, rows), context_.pool));
    rows.DropFrom(evaluator_.end());
    if (!rows.IsEmpty()) return Select(result, rows, context_.pool);
  }
}

void FilterProject::OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) {
  const auto* source = dynamic_cast<const ColumnRef*>(outputs_[column].get());
  if (passes_key_filters_ && source != nullptr)
    input_->OfferKeyFilter(source->column(), std::move(filter));
}

}  // namespace colonnade
