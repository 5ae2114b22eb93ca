#pragma once

#include <deque>
#include <memory>
#include <string_view>

#include "plan/rel_reader.h"

namespace colonnade::plan {

// The operators of one Substrait plan, for one partition.
class Pipeline final : public BatchSource {
 public:
  Pipeline(std::string_view plan_bytes, TaskServices& task, std::unique_ptr<PlanHost> host)
      : host_(std::move(host)) {
    const Message plan(plan_bytes);
    root_ = RelReader(plan, task, *host_, records_)
                .Read(plan.Child(/*relations*/ 3).Child(/*root*/ 2).Child(/*input*/ 1))
                .op;
  }

  std::optional<Batch> Next() override { return root_->Next(); }

  const std::deque<OperatorRecord>& records() const { return records_; }

 private:
  std::unique_ptr<PlanHost> host_;
  std::deque<OperatorRecord> records_;
  OperatorPtr root_;
};

}  // namespace colonnade::plan
