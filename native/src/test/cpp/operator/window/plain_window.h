#pragma once

#include <vector>

#include "operator/window/window_spec.h"
#include "testing/batches.h"

namespace colonnade::testing {

// The output of a window, with each row's frame found and folded on its own. Sums of decimals must
// not overflow.
std::vector<Row> WindowPlainly(const std::vector<Batch>& batches, const WindowSpec& spec);

}  // namespace colonnade::testing
