#pragma once

#include "operator/aggregate/group_table.h"
#include "operator/operator.h"

namespace colonnade {

// Whether a key may come out more than once, because a later aggregation merges the output anyway.
enum class RepeatedGroups : uint8_t { kNever, kAllowed };

// Returns the given columns of `grouping.GroupSchema()`, with the groups in no particular order.
//
// When memory runs out it spills, or returns its groups early if they may repeat. Then it also
// stops grouping an input that grouping hardly shrinks.
OperatorPtr MakeHashAggregate(OperatorPtr input, Grouping grouping, std::vector<int> output_columns,
                              RepeatedGroups repeats, const OperatorContext& context);

}  // namespace colonnade
