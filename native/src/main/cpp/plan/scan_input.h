#pragma once

#include "plan/plan_host.h"
#include "scan/scan_source.h"

namespace colonnade::plan {

// An input of the kind "parquet".
class ScanInput : public PlanHost::Input, public ScanSource {};

}  // namespace colonnade::plan
