#pragma once

#include <vector>

namespace colonnade::simd {

enum class InstructionSet { kSse4, kAvx2, kAvx512 };

const char* Name(InstructionSet instruction_set);

// Those that this CPU has, narrowest first.
std::vector<InstructionSet> SupportedInstructionSets();

// The widest supported one, unless a test has chosen another.
extern InstructionSet active_instruction_set;

}  // namespace colonnade::simd

// Returns `call`, as compiled for the active instruction set by Highway's foreach_target.h.
// Highway's own dispatch would need its shared library on every executor.
#define COLONNADE_SIMD_DISPATCH(...)                   \
  switch (::colonnade::simd::active_instruction_set) { \
    case ::colonnade::simd::InstructionSet::kAvx512:   \
      return N_AVX3::__VA_ARGS__;                      \
    case ::colonnade::simd::InstructionSet::kAvx2:     \
      return N_AVX2::__VA_ARGS__;                      \
    default:                                           \
      return N_SSE4::__VA_ARGS__;                      \
  }
