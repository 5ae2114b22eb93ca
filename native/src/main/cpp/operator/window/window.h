#pragma once

#include "operator/operator.h"
#include "operator/window/window_spec.h"

namespace colonnade {

// Computes window functions over sorted input, in one pass, and keeps its order. Rows wait only
// while a result depends on later ones, and spill when memory runs out.
OperatorPtr MakeWindow(OperatorPtr input, const WindowSpec& spec, const OperatorContext& context);

}  // namespace colonnade
