#pragma once

#include <memory>

#include "common/error.h"
#include "expr/jvm_expressions.h"

namespace colonnade::plan {

// What a plan refers to by number. It outlives the pipeline.
class PlanHost : public JvmExpressions {
 public:
  // The base of the interface that each kind of input has, such as a source of Parquet files.
  class Input {
   public:
    virtual ~Input() = default;
  };

  // Called once for each input. `kind` is the one that the plan names, and decides the interface.
  template <typename Interface>
  std::unique_ptr<Interface> OpenInputAs(std::string_view kind, int index) {
    std::unique_ptr<Input> input = OpenInput(kind, index);
    auto* typed = dynamic_cast<Interface*>(input.get());
    COLONNADE_CHECK(typed != nullptr, "an input has the interface of its kind");
    static_cast<void>(input.release());
    return std::unique_ptr<Interface>(typed);
  }

 protected:
  virtual std::unique_ptr<Input> OpenInput(std::string_view kind, int index) = 0;
};

// An input of the kind "batches".
class BatchInput : public PlanHost::Input, public BatchSource {};

// An input of the kind "range".
struct RangeInput : PlanHost::Input {
  int64_t start = 0;
  int64_t step = 0;
  uint64_t count = 0;
};

}  // namespace colonnade::plan
