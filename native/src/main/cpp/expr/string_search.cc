// Searches by bytes, which for the binary collation is what Spark does.
#include <string>
#include <vector>

#include "common/error.h"
#include "expr/functions.h"
#include "expr/string_test_cache.h"
#include "simd/find.h"
#include "vector/common_text.h"

namespace colonnade {
namespace {

// Literal pieces in order, with anything between them.
class Pattern {
 public:
  // The first piece starts the text and the last ends it. Either may be empty.
  explicit Pattern(std::vector<std::string> pieces) : pieces_(std::move(pieces)) {}

  bool Matches(const StringView& string) const {
    std::string_view text = string.text();
    if (pieces_.size() == 1) return text == pieces_.front();
    if (!text.starts_with(pieces_.front())) return false;
    text.remove_prefix(pieces_.front().size());
    for (size_t piece = 1; piece + 1 < pieces_.size(); ++piece) {
      const size_t position = simd::Find(text, pieces_[piece]);
      if (position == std::string_view::npos) return false;
      text.remove_prefix(position + pieces_[piece].size());
    }
    return text.ends_with(pieces_.back());
  }

  // The longest of the pieces that have to be searched for, or nothing.
  std::string_view LongestInnerPiece() const {
    std::string_view longest;
    for (size_t piece = 1; piece + 1 < pieces_.size(); ++piece) {
      if (pieces_[piece].size() > longest.size()) longest = pieces_[piece];
    }
    return longest;
  }

 private:
  std::vector<std::string> pieces_;
};

// Removes most rows that lack `needle`, if the strings lie close together, as those of a page or a
// block do. One pass over all their bytes has none of the branches of a search in each.
void DropRowsWithout(std::string_view needle, const Vector& strings, Selection& rows,
                     MemoryPool& pool) {
  // What one load of the marks covers, wherever in a byte it starts.
  constexpr uint32_t kMaxMarkedBytes = 120;
  if (needle.empty() || strings.encoding != Encoding::kFlat || strings.heaps.size() != 1 ||
      rows.Count() * 2 < rows.size())
    return;
  const std::span views(strings.data<StringView>(), rows.size());
  const std::optional<Bytes> text = CommonText(views, strings.heaps);
  if (!text || text->size() < needle.size() || text->size() > views.size() * kMaxMarkedBytes)
    return;
  const Buffer marks = pool.AllocateZeroed(bits::WordCount(text->size()) * 8);
  simd::MarkLikelyStarts({reinterpret_cast<const char*>(text->data()), text->size()}, needle,
                         marks.as<uint64_t>());
  std::array<uint64_t, kMaxBatchRows / 64> likely;
  bits::Generate(likely.data(), rows.size(),
                 [&, begin = reinterpret_cast<uint64_t>(text->data())](int32_t row) {
                   const StringView& view = views[row];
                   if (view.is_inline() || view.size() > kMaxMarkedBytes) return true;
                   const uint64_t offset = view.tail() - begin;
                   return LoadUnaligned<UInt128>(marks.data() + offset / 8)
                                  << (128 - offset % 8 - view.size()) >>
                              (128 - view.size()) !=
                          0;
                 });
  rows.Intersect(likely.data());
}

ExprPtr MakeMatch(Signature signature, std::vector<std::string> pieces) {
  return MakePredicate(std::move(signature), [pattern = Pattern(std::move(pieces)),
                                              tests = StringTestCache()](KernelCall& call) mutable {
    DropRowsWithout(pattern.LongestInnerPiece(), call.arguments[0], call.rows, call.pool());
    tests.KeepIf(call.arguments[0], call.rows, call.pool(),
                 [&](const StringView& text) { return pattern.Matches(text); });
  });
}

}  // namespace

ExprPtr MakeLike(Signature signature) {
  const Vector* pattern = LiteralText(signature.arguments[1]);
  COLONNADE_CHECK(pattern != nullptr, "a LIKE pattern is a literal");
  std::vector<std::string> pieces(1);
  for (const char letter : pattern->data<StringView>()->text()) {
    if (letter == '%') {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return MakeMatch(std::move(signature), std::move(pieces));
}

ExprPtr MakeStringSearch(Signature signature) {
  const bool at_start = signature.name == "starts_with";
  const bool at_end = signature.name == "ends_with";
  if (const Vector* literal = LiteralText(signature.arguments[1])) {
    std::vector<std::string> pieces = {std::string(literal->data<StringView>()->text())};
    if (!at_start) pieces.insert(pieces.begin(), "");
    if (!at_end) pieces.emplace_back();
    return MakeMatch(std::move(signature), std::move(pieces));
  }
  return MakePredicate(std::move(signature), [=](KernelCall& call) {
    const ValueReader<StringView> texts = call.arguments[0].reader<StringView>();
    const ValueReader<StringView> needles = call.arguments[1].reader<StringView>();
    call.rows.KeepIf([&](int32_t row) {
      const std::string_view text = texts[row].text();
      const std::string_view needle = needles[row].text();
      if (at_start) return text.starts_with(needle);
      return at_end ? text.ends_with(needle) : simd::Find(text, needle) != std::string_view::npos;
    });
  });
}

}  // namespace colonnade
