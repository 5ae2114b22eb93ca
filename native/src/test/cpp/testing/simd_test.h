#pragma once

#include <gtest/gtest.h>

#include "simd/instruction_set.h"

namespace colonnade::testing {

// A fixture whose TEST_P cases run once for each instruction set of this CPU.
class SimdTest : public ::testing::TestWithParam<simd::InstructionSet> {
 protected:
  SimdTest() { simd::active_instruction_set = GetParam(); }
  ~SimdTest() override { simd::active_instruction_set = simd::SupportedInstructionSets().back(); }
};

}  // namespace colonnade::testing

#define COLONNADE_FOR_EACH_INSTRUCTION_SET(fixture)                                            \
  INSTANTIATE_TEST_SUITE_P(, fixture,                                                          \
                           ::testing::ValuesIn(::colonnade::simd::SupportedInstructionSets()), \
                           [](const auto& test) { return ::colonnade::simd::Name(test.param); })
