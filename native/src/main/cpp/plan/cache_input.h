#pragma once

#include "cache/segment_source.h"
#include "plan/plan_host.h"

namespace colonnade::plan {

// An input of the kind "cache".
class CacheInput : public PlanHost::Input, public cache::SegmentSource {};

}  // namespace colonnade::plan
