#include "expr/functions.h"

#include <algorithm>
#include <string>

#include "common/error.h"

namespace colonnade {
namespace {

constexpr size_t kOneOrMore = 0;

struct Function {
  std::string_view name;
  size_t argument_count;
  ExprPtr (*make)(Signature);
};

constexpr Function kFunctions[] = {
    {"and", kOneOrMore, MakeConnective},
    {"or", kOneOrMore, MakeConnective},
    {"not", 1, MakeNot},
    {"is_null", 1, MakeNullTest},
    {"is_not_null", 1, MakeNullTest},
    {"coalesce", kOneOrMore, MakeCoalesce},
    {"equal", 2, MakeComparison},
    {"lt", 2, MakeComparison},
    {"lte", 2, MakeComparison},
    {"gt", 2, MakeComparison},
    {"gte", 2, MakeComparison},
    {"is_not_distinct_from", 2, MakeNullSafeEqual},
    {"add", 2, MakeArithmetic},
    {"subtract", 2, MakeArithmetic},
    {"multiply", 2, MakeArithmetic},
    {"divide", 2, MakeDivision},
    {"integral_divide", 2, MakeDivision},
    {"remainder", 2, MakeDivision},
    {"pmod", 2, MakeDivision},
    {"negate", 1, MakeSignChange},
    {"abs", 1, MakeSignChange},
    {"normalize_float", 1, MakeNormalizeFloat},
    {"is_nan", 1, MakeIsNan},
    {"cast", 1, MakeCast},
    {"unscaled_value", 1, MakeUnscaledValue},
    {"make_decimal", 1, MakeDecimalFromUnscaled},
    {"year", 1, MakeDatePart},
    {"quarter", 1, MakeDatePart},
    {"month", 1, MakeDatePart},
    {"day_of_month", 1, MakeDatePart},
    {"day_of_week", 1, MakeDatePart},
    {"murmur3", kOneOrMore, MakeMurmur3},
    {"like", 2, MakeLike},
    {"starts_with", 2, MakeStringSearch},
    {"ends_with", 2, MakeStringSearch},
    {"contains", 2, MakeStringSearch},
    {"substring", 3, MakeSubstring},
    {"char_length", 1, MakeLength},
    {"octet_length", 1, MakeLength},
    {"upper", 1, MakeCaseMapping},
    {"lower", 1, MakeCaseMapping},
    {"concat", kOneOrMore, MakeConcat},
};

}  // namespace

ExprPtr MakeFunction(Signature signature) {
  const Function* function = std::ranges::find(kFunctions, signature.name, &Function::name);
  const size_t count = signature.arguments.size();
  if (function == std::end(kFunctions) || count == 0 ||
      (function->argument_count != kOneOrMore && function->argument_count != count)) {
    throw InternalError("Colonnade has no function " + std::string(signature.name) + " of " +
                        std::to_string(count) + " arguments");
  }
  // The plan's bytes may not live as long as the expression.
  signature.name = function->name;
  return function->make(std::move(signature));
}

}  // namespace colonnade
