#pragma once

#include <vector>

#include "operator/limit.h"
#include "operator/operator.h"
#include "operator/sort/sort_key.h"

namespace colonnade {

// A stable sort by at least one key, which spills when memory runs out. It returns the first
// `limit` rows, and keeps about twice that many at most.
OperatorPtr MakeSort(OperatorPtr input, Schema schema, std::vector<SortKey> keys, int64_t limit,
                     const OperatorContext& context);

}  // namespace colonnade
