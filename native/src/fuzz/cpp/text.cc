// Numbers, booleans, dates and times in the user's strings, as casts and to_timestamp read them.
#include <array>

#include "common/error.h"
#include "expr/functions.h"
#include "fuzzer.h"
#include "testing/batches.h"

namespace colonnade::testing {
namespace {

struct Parser {
  ExprPtr (*make)(Signature);
  Type type;
  std::string_view example;
  std::string_view pattern = {};
};

const std::array<Parser, 11> kParsers = {
    {{MakeParseNumber, {TypeKind::kBoolean}, " TRUE"},
     {MakeParseNumber, {TypeKind::kInt8}, "-128"},
     {MakeParseNumber, {TypeKind::kInt64}, "+9223372036854775807 "},
     {MakeParseNumber, {TypeKind::kFloat}, "3.4e38"},
     {MakeParseNumber, {TypeKind::kDouble}, "-1.25e-300"},
     {MakeParseNumber, {TypeKind::kDecimal, 5, 2}, "999.995"},
     {MakeParseNumber, {TypeKind::kDecimal, 38, 18}, "-12345678901234567890.1234567890123456"},
     {MakeCastTextToTime, {TypeKind::kInt32}, "2000-02-29T"},
     {MakeCastTextToTime, {TypeKind::kInt64}, "2021-03-14 02:30:00.123456Z"},
     {MakeParseTime, {TypeKind::kInt64}, "14/03/2021", "d/M/y"},
     {MakeParseTime, {TypeKind::kInt64}, "2021-03-14 02:30:00.12", "y-M-d H:m:s.SSS"}}};

// Stands for Spark, which decides what any text means that a kernel doesn't take.
struct RefusingTwin final : JvmExpressions {
  Result Evaluate(int, const Batch&) override {
    return {.error = std::make_exception_ptr(CorruptDataError("the text is Spark's to read"))};
  }
};

// Its clocks go forward by an hour on 14 March 2021.
std::string ZonePeriods() {
  constexpr int64_t kPeriods[] = {-4'000'000'000, 0, 1'615'687'200, 3600, 4'000'000'000, 0};
  return {reinterpret_cast<const char*>(kPeriods), sizeof(kPeriods)};
}

}  // namespace

std::vector<std::string> Seeds(FakeTask&) {
  std::vector<std::string> seeds;
  for (const Parser& parser : kParsers)
    seeds.push_back(InputOf({static_cast<uint8_t>(seeds.size())}, parser.example));
  return seeds;
}

void Parse(FuzzedDataProvider& input, FakeTask& task) {
  constexpr Type kString{TypeKind::kString};
  const Parser parser = Pick(input, kParsers);
  RefusingTwin twin;
  Signature call{.type = parser.type,
                 .arguments = {std::make_shared<ColumnRef>(kString, 0)},
                 .twin = JvmFunction{&twin, 0}};
  const auto add_parameter = [&](const std::string& text) {
    call.arguments.push_back(
        std::make_shared<Literal>(kString, StringsOf({text}, task.pool()), task.pool()));
  };
  if (parser.make == MakeParseTime) add_parameter(std::string(parser.pattern));
  if (parser.make != MakeParseNumber) add_parameter(ZonePeriods());
  const ExprPtr kernel = parser.make(std::move(call));
  Evaluator evaluator(task.pool());
  evaluator.Start({1, {StringsOf({input.ConsumeRemainingBytesAsString()}, task.pool())}});
  while (evaluator.NextRound()) kernel->Evaluate(evaluator, evaluator.rows());
}

}  // namespace colonnade::testing
