// LIKE with any pattern. One whose only wildcard is % has a faster kernel, in string_search.cc.
#include <string>

#include "expr/functions.h"
#include "expr/text.h"

namespace colonnade {
namespace {

// The planner writes the wildcards as bytes that no valid text has.
constexpr char kAnyText = '\xFF';
constexpr char kAnyCharacter = '\xFE';

// After a mismatch, only the latest kAnyText needs to take one more character.
bool Matches(std::string_view text, std::string_view pattern) {
  size_t at = 0;
  size_t step = 0;
  size_t retry_at = 0;
  std::optional<size_t> retry_step;
  while (at < text.size()) {
    const bool has_step = step < pattern.size();
    if (has_step && pattern[step] == kAnyText) {
      retry_step = ++step;
      retry_at = at;
      if (step == pattern.size()) return true;
    } else if (has_step && (pattern[step] == kAnyCharacter || pattern[step] == text[at])) {
      at += pattern[step++] == kAnyCharacter ? text::CharacterBytes(text[at]) : 1;
    } else if (retry_step) {
      at = retry_at += text::CharacterBytes(text[retry_at]);
      step = *retry_step;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(kAnyText, step) == std::string_view::npos;
}

}  // namespace

ExprPtr MakeWildcardMatch(Signature signature) {
  std::string pattern(signature.TakeTextParameter().data<StringView>()->text());
  return MakeStringCall(std::move(signature), [pattern = std::move(pattern)](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    return call.Map<int8_t>([&](int32_t row, int8_t& out) {
      if (!text::IsValid(strings[row])) return false;
      out = Matches(strings[row].text(), pattern);
      return true;
    });
  });
}

}  // namespace colonnade
