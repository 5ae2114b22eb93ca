#pragma once

#include <functional>
#include <memory>

#include "operator/join/join_table.h"
#include "plan/plan_host.h"

namespace colonnade::plan {

// An input of the kind "join_table": where an executor keeps the table of one broadcast join.
class JoinTableInput : public PlanHost::Input {
 public:
  using Builder = std::function<std::unique_ptr<join::JoinTable>(MemoryPool& pool)>;

  // The table, which `build` makes unless another task has. It outlives the pipeline. Null if
  // there is no room for it, in which case `build` may have been cut short by an exception.
  virtual const join::JoinTable* Acquire(const Builder& build, TaskServices& task) = 0;
};

}  // namespace colonnade::plan
