#pragma once

#include <algorithm>
#include <cstdint>

#include "operator/operator.h"

namespace colonnade {

// One column of `count` 64-bit integers, from `start` by `step`.
class Range final : public Operator {
 public:
  Range(OperatorContext context, int64_t start, int64_t step, uint64_t count)
      : context_(context), next_(start), step_(step), rows_left_(count) {}

  std::optional<Batch> Next() override {
    if (rows_left_ == 0) return std::nullopt;
    const auto size = static_cast<int32_t>(std::min<uint64_t>(rows_left_, kMaxBatchRows));
    Vector ids = Vector::Flat<int64_t>(size, context_.pool);
    auto* out = ids.data<uint64_t>();
    for (int32_t row = 0; row < size; ++row) out[row] = next_ + row * step_;
    next_ += size * step_;
    rows_left_ -= size;
    return Batch{size, {std::move(ids)}};
  }

 private:
  OperatorContext context_;
  // Unsigned, because the step after the last row may wrap.
  uint64_t next_;
  uint64_t step_;
  uint64_t rows_left_;
};

}  // namespace colonnade
