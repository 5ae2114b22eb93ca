#pragma once

#include <memory>
#include <string_view>

#include "jni/java.h"
#include "plan/plan_host.h"

namespace colonnade::jni {

// Wraps the Java object that a dev.colonnade.engine.PipelineHost has for an input.
using InputWrapper = std::unique_ptr<plan::PlanHost::Input> (*)(JavaObject input);

// A constant of this type, in the file that wraps a kind of input, makes pipelines know it.
struct InputRegistration {
  InputRegistration(std::string_view kind, InputWrapper wrapper);
};

}  // namespace colonnade::jni
