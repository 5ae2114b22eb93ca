#include "operator/limit.h"

#include <algorithm>

namespace colonnade {
namespace {

class Limit final : public Operator {
 public:
  Limit(OperatorPtr input, int64_t offset, int64_t count, const OperatorContext& context)
      : context_(context), input_(std::move(input)), rows_to_skip_(offset), rows_left_(count) {}

  std::optional<Batch> Next() override {
    while (rows_left_ > 0) {
      context_.task.CheckCancelled();
      std::optional<Batch> batch = input_->Next();
      if (!batch) break;
      const auto begin = static_cast<int32_t>(std::min<int64_t>(rows_to_skip_, batch->row_count));
      const auto count =
          static_cast<int32_t>(std::min<int64_t>(rows_left_, batch->row_count - begin));
      rows_to_skip_ -= begin;
      rows_left_ -= count;
      if (count > 0)
        return Select(*batch, Selection::Range(batch->row_count, begin, begin + count),
                      context_.pool);
    }
    input_.reset();
    return std::nullopt;
  }

 private:
  OperatorContext context_;
  OperatorPtr input_;
  int64_t rows_to_skip_;
  int64_t rows_left_;
};

}  // namespace

OperatorPtr MakeLimit(OperatorPtr input, int64_t offset, int64_t count,
                      const OperatorContext& context) {
  return std::make_unique<Limit>(std::move(input), offset, count, context);
}

}  // namespace colonnade
