#pragma once

#include "operator/join/hash_join.h"

namespace colonnade::join {

// A HashJoin whose output stays in the order of the probe input even if it spills. No build rows
// may come out alone. It numbers the probe rows, and sorts by number only what follows a spill.
OperatorPtr MakeOrderedJoin(JoinSpec spec, OperatorPtr probe, OperatorPtr build,
                            HashJoin::SharedTable shared_table, const OperatorContext& context,
                            int64_t min_spill_bytes = HashJoin::kMinSpillBytes);

}  // namespace colonnade::join
