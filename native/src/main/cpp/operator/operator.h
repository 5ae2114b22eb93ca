#pragma once

#include <cstdint>
#include <memory>

#include "host/task_services.h"
#include "vector/batch.h"
#include "vector/row_filter.h"

namespace colonnade {

struct OperatorMetrics {
  int64_t output_rows = 0;
  // Including its inputs.
  int64_t elapsed_nanos = 0;
  int64_t spilled_bytes = 0;
};

// What an operator is given. All of it outlives the operator.
struct OperatorContext {
  TaskServices& task;
  MemoryPool& pool;
  OperatorMetrics& metrics;
};

// A step of a pipeline. It owns its inputs and pulls them. One that holds rows has a Spillable.
class Operator : public BatchSource {
 public:
  // Says, before the first Next, that the consumer will drop the rows whose value in `column` fails
  // `filter`. An operator may drop them earlier, or pass the offer to its input.
  virtual void OfferKeyFilter(int /*column*/, std::shared_ptr<const KeyFilter> /*filter*/) {}
};

using OperatorPtr = std::unique_ptr<Operator>;

}  // namespace colonnade
