#pragma once

#include <utility>
#include <vector>

#include "operator/operator.h"

namespace colonnade {

// Returns each batch of its input several times, each time with another choice of its columns, and
// so copies nothing. Rows keep their order only within one choice.
class Expand final : public Operator {
 public:
  Expand(OperatorPtr input, std::vector<std::vector<int>> choices)
      : input_(std::move(input)), choices_(std::move(choices)) {}

  std::optional<Batch> Next() override {
    if (next_choice_ == 0) {
      batch_.reset();
      batch_ = input_->Next();
    }
    if (!batch_) return std::nullopt;
    return ColumnsOf(*batch_,
                     choices_[std::exchange(next_choice_, (next_choice_ + 1) % choices_.size())]);
  }

 private:
  OperatorPtr input_;
  std::vector<std::vector<int>> choices_;
  std::optional<Batch> batch_;
  size_t next_choice_ = 0;
};

}  // namespace colonnade
