#include "simd/instruction_set.h"

namespace colonnade::simd {

const char* Name(InstructionSet instruction_set) {
  switch (instruction_set) {
    case InstructionSet::kAvx512:
      return "AVX512";
    case InstructionSet::kAvx2:
      return "AVX2";
    default:
      return "SSE4";
  }
}

std::vector<InstructionSet> SupportedInstructionSets() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("fma");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  std::vector<InstructionSet> supported = {InstructionSet::kSse4};
  if (avx2) supported.push_back(InstructionSet::kAvx2);
  if (avx2 && avx512) supported.push_back(InstructionSet::kAvx512);
  return supported;
}

InstructionSet active_instruction_set = SupportedInstructionSets().back();

}  // namespace colonnade::simd
