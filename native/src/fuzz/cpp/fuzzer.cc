#include "fuzzer.h"

#include <filesystem>
#include <fstream>

#include "common/error.h"
#include "simd/instruction_set.h"

namespace colonnade::testing {

void Touch(const Vector& column) {
  if (column.physical != Physical::kString) return;
  const ValueReader<StringView> strings = column.reader<StringView>();
  [[maybe_unused]] volatile uint8_t sink = 0;
  for (int32_t row = 0; row < column.size; ++row) {
    const std::string_view text = strings[row].text();
    if (!text.empty()) sink = text.front() ^ text.back();
  }
}

// The last argument is the corpus, or else one input to run again.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  FakeTask task;
  int number = 0;
  for (const std::string& seed : Seeds(task))
    std::ofstream(corpus / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  // By the size, which many mutations change.
  static const auto kInstructionSets = simd::SupportedInstructionSets();
  simd::active_instruction_set = kInstructionSets[size % kInstructionSets.size()];
  FuzzedDataProvider input(bytes, size);
  FakeTask task;
  task.listener.limit_bytes = 64 * kMiB;
  try {
    Parse(input, task);
  } catch (const CorruptDataError&) {
  } catch (const OutOfMemory&) {
    // A few bytes may rightly stand for more than the limit, which is then refused cleanly.
  }
  task.memory().ReleaseUnused();
  COLONNADE_CHECK(task.listener.granted_bytes == 0, "a parser frees all that it took");
  return 0;
}

}  // namespace colonnade::testing
