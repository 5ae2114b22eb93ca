// JSON documents, as get_json_object reads them.

#include <array>

#include "common/error.h"
#include "expr/json_scanner.h"
#include "fuzzer.h"

namespace colonnade::testing {

std::vector<std::string> Seeds(FakeTask&) {
  constexpr std::string_view kDocument =
      R"({"a": {"b": [1, -2.5e3, "x\n\u00e9\ud83d\ude00", null], "a": true}, "b": [[], {"a": ""}]})";
  return {InputOf({0}, kDocument), InputOf({1, 0}, kDocument), InputOf({3, 0, 1, 3}, kDocument)};
}

void Parse(FuzzedDataProvider& input, FakeTask& task) {
  static const std::array<json::Step, 4> kSteps = {{{"a"}, {"b"}, {"", 0}, {"", 2}}};
  std::vector<json::Step> path(input.ConsumeIntegral<uint8_t>() % 4);
  for (json::Step& step : path) step = Pick(input, kSteps);
  const Buffer document = task.pool().Allocate(input.remaining_bytes());
  input.ConsumeData(document.data(), document.size());
  const auto value = json::Find({document.as<char>(), document.size()}, path);
  if (!value || value->empty()) return;
  const Buffer text = task.pool().Allocate(value->size());
  const char* end = json::Render(*value, text.as<char>());
  COLONNADE_CHECK(end == nullptr || end <= text.as<char>() + text.size(), "a value doesn't grow");
}

}  // namespace colonnade::testing
