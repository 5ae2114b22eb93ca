#pragma once

#include "operator/operator.h"

namespace colonnade::shuffle {

// Returns the rows in an order that only their values decide, so that a retried task deals them to
// the same partitions. It is a sort by every bit of every column, and may spill.
OperatorPtr MakeRepeatableOrder(OperatorPtr input, const Schema& schema, TaskServices& task);

}  // namespace colonnade::shuffle
