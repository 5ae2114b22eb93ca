#pragma once

#include <cstdint>

#include "operator/operator.h"

namespace colonnade {

inline constexpr int64_t kNoLimit = INT64_MAX;

// Skips `offset` rows, and returns up to `count` of the rest. It pulls no more than it needs, so an
// error in a later row is never raised, and it then frees its input.
OperatorPtr MakeLimit(OperatorPtr input, int64_t offset, int64_t count,
                      const OperatorContext& context);

}  // namespace colonnade
