// Splits at the regular expressions that need no engine: a text, or one or a run of some bytes.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "expr/array_mapping.h"
#include "expr/functions.h"
#include "simd/find.h"

namespace colonnade {
namespace {

class Separator {
 public:
  // The numbers are the ordinals of dev.colonnade.substrait.SplitPattern.Kind.
  enum class Kind : uint8_t { kText, kOneOf, kRunOf };

  Separator(Kind kind, std::string_view bytes)
      : kind_(kind == Kind::kText && bytes.size() == 1 ? Kind::kOneOf : kind), text_(bytes) {
    for (const uint8_t byte : bytes) is_member_[byte] = true;
  }

  // Its first match, or else an empty view.
  std::string_view FindIn(std::string_view text) const {
    if (kind_ == Kind::kText) {
      const size_t start = simd::Find(text, text_);
      return start == std::string_view::npos ? std::string_view()
                                             : text.substr(start, text_.size());
    }
    size_t start = 0;
    while (start < text.size() && !Has(text[start])) ++start;
    size_t end = start + 1;
    while (kind_ == Kind::kRunOf && end < text.size() && Has(text[end])) ++end;
    return text.substr(start, end - start);
  }

 private:
  bool Has(char byte) const { return is_member_[static_cast<uint8_t>(byte)]; }

  Kind kind_;
  std::string text_;
  std::array<bool, 256> is_member_{};
};

}  // namespace

ExprPtr MakeSplit(Signature signature) {
  const auto kind = static_cast<Separator::Kind>(*signature.TakeParameter().data<int32_t>());
  const Separator separator(kind, signature.TakeTextParameter().data<StringView>()->text());
  return MakeStringCall(std::move(signature), [separator](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const simd::Operand<int32_t> limits = call.arguments[1].operand<int32_t>();
    return arrays::MapToArrays<StringView>(call, [&](int32_t row, auto& parts) {
      // Spark splits decoded text, in which invalid bytes have been replaced.
      if (!text::IsValid(strings[row])) return false;
      std::string_view rest = strings[row].text();
      while (std::ssize(parts) + 1 != limits[row]) {
        const std::string_view match = separator.FindIn(rest);
        if (match.empty()) break;
        const size_t length = match.data() - rest.data();
        parts.emplace_back(text::ViewOf(rest.substr(0, length)));
        rest.remove_prefix(length + match.size());
      }
      parts.emplace_back(text::ViewOf(rest));
      return true;
    });
  });
}

}  // namespace colonnade
