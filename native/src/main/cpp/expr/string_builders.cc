// Functions that make new strings.
#include <numeric>
#include <utility>

#include "expr/functions.h"
#include "expr/text.h"
#include "simd/find.h"

namespace colonnade {
namespace {

using text::Append;
using text::CharacterBytes;
using text::CharacterCount;
using text::IsAscii;
using text::IsValid;
using text::MapToNewStrings;

constexpr int64_t kDeferred = -1;

std::vector<ValueReader<StringView>> ReadersOf(std::span<const Vector> columns) {
  std::vector<ValueReader<StringView>> readers;
  for (const Vector& column : columns) readers.push_back(column.reader<StringView>());
  return readers;
}

// Changes the case of those of eight ASCII bytes that are letters from `first` on.
uint64_t FlipCase(uint64_t bytes, uint8_t first) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  const uint64_t from_first = bytes + kEachByte * (0x80 - first);
  const uint64_t past_last = bytes + kEachByte * (0x80 - first - 26);
  return bytes ^ (from_first & ~past_last & kEachByte * 0x80) >> 2;
}

// Calls `visit(part)` for the parts of the result, in order.
template <typename Visit>
void Replace(std::string_view text, std::string_view from, std::string_view to, Visit visit) {
  while (!from.empty()) {
    const size_t position = simd::Find(text, from);
    if (position == std::string_view::npos) break;
    visit(text.substr(0, position));
    visit(to);
    text.remove_prefix(position + from.size());
  }
  visit(text);
}

uint8_t* Repeat(std::string_view text, int64_t times, uint8_t* out) {
  if (text.size() == 1) return std::fill_n(out, times, text.front());
  for (; times > 0 && !text.empty(); --times) out = Append(text, out);
  return out;
}

// A string cut or filled to a number of characters.
struct Padded {
  std::string_view kept;
  int64_t whole_fills = 0;
  std::string_view last_fill;

  Padded(const StringView& string, int64_t length, const StringView& fill) : kept(string.text()) {
    const int64_t missing = length - CharacterCount(string);
    if (missing < 0) kept = kept.substr(0, text::SkipCharacters(string, 0, length));
    if (missing <= 0 || fill.size() == 0) return;
    const int64_t fill_length = CharacterCount(fill);
    whole_fills = fill_length == 1 ? missing : missing / fill_length;
    last_fill =
        fill.text().substr(0, text::SkipCharacters(fill, 0, missing - whole_fills * fill_length));
  }
};

}  // namespace

ExprPtr MakeCaseMapping(Signature signature) {
  const uint8_t first_letter = signature.name == "upper" ? 'a' : 'A';
  const bool capitalizes = signature.name == "initcap";
  return MakeStringCall(std::move(signature), [=](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    // Only the JVM's tables define the case of other letters.
    const auto size_of = [&](int32_t row) {
      return IsAscii(strings[row]) ? int64_t{strings[row].size()} : kDeferred;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      // What this reads and writes past the end is padding, or room for the next string.
      const uint8_t* in = strings[row].data();
      const uint32_t size = strings[row].size();
      for (uint32_t offset = 0; offset < size; offset += 8)
        StoreUnaligned(out + offset, FlipCase(LoadUnaligned<uint64_t>(in + offset), first_letter));
      for (uint32_t offset = 0; capitalizes && offset < size; ++offset) {
        if (offset == 0 || in[offset - 1] == ' ') out[offset] = FlipCase(out[offset], 'a');
      }
    });
  });
}

ExprPtr MakeConcat(Signature signature) {
  const auto kernel = [](KernelCall& call) {
    const std::vector<ValueReader<StringView>> parts = ReadersOf(call.arguments);
    const auto size_of = [&](int32_t row) {
      int64_t size = 0;
      for (const ValueReader<StringView>& part : parts) size += part[row].size();
      return size;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      for (const ValueReader<StringView>& part : parts) out = Append(part[row].text(), out);
    });
  };
  return MakeStringCall(std::move(signature), kernel);
}

ExprPtr MakeConcatWithSeparator(Signature signature) {
  const auto kernel = [](KernelCall& call) {
    call.rows.Intersect(call.arguments[0].validity_words());
    const std::vector<ValueReader<StringView>> parts = ReadersOf(call.arguments);
    const auto for_each_piece = [&](int32_t row, auto visit) {
      bool first = true;
      for (size_t index = 1; index < parts.size(); ++index) {
        if (call.arguments[index].IsNull(row)) continue;
        if (!std::exchange(first, false)) visit(parts[0][row].text());
        visit(parts[index][row].text());
      }
    };
    const auto size_of = [&](int32_t row) {
      int64_t size = 0;
      for_each_piece(row, [&](std::string_view piece) { size += std::ssize(piece); });
      return size;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      for_each_piece(row, [&](std::string_view piece) { out = Append(piece, out); });
    });
  };
  return MakeCall(std::move(signature), kernel, Order::kEagerWithNulls);
}

ExprPtr MakeReplace(Signature signature) {
  return MakeStringCall(std::move(signature), [](KernelCall& call) {
    const std::vector<ValueReader<StringView>> in = ReadersOf(call.arguments);
    const auto size_of = [&](int32_t row) {
      int64_t size = in[0][row].size();
      if (in[1][row].size() == in[2][row].size()) return size;
      size = 0;
      Replace(in[0][row].text(), in[1][row].text(), in[2][row].text(),
              [&](std::string_view part) { size += std::ssize(part); });
      return size;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      Replace(in[0][row].text(), in[1][row].text(), in[2][row].text(),
              [&](std::string_view part) { out = Append(part, out); });
    });
  });
}

ExprPtr MakeTranslate(Signature signature) {
  // Zero drops a byte, so the table holds each one plus one.
  std::array<int16_t, 256> table;
  std::iota(table.begin(), table.end(), 1);
  const Vector replacements = signature.TakeTextParameter();
  const Vector matches = signature.TakeTextParameter();
  const std::string_view to = replacements.data<StringView>()->text();
  const std::string_view from = matches.data<StringView>()->text();
  for (size_t index = from.size(); index-- > 0;)
    table[static_cast<uint8_t>(from[index])] = index < to.size() && to[index] ? to[index] + 1 : 0;

  return MakeStringCall(std::move(signature), [table](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const auto size_of = [&](int32_t row) -> int64_t {
      if (!IsValid(strings[row])) return kDeferred;
      return std::ranges::count_if(strings[row].text(), [&](uint8_t byte) { return table[byte]; });
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      for (const uint8_t byte : strings[row].text()) {
        if (table[byte] != 0) *out++ = table[byte] - 1;
      }
    });
  });
}

ExprPtr MakeRepeat(Signature signature) {
  return MakeStringCall(std::move(signature), [](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const simd::Operand<int32_t> counts = call.arguments[1].operand<int32_t>();
    const auto times = [&](int32_t row) { return std::max<int64_t>(counts[row], 0); };
    return MapToNewStrings(
        call, [&](int32_t row) { return times(row) * strings[row].size(); },
        [&](int32_t row, uint8_t* out) { Repeat(strings[row].text(), times(row), out); });
  });
}

ExprPtr MakeReverse(Signature signature) {
  return MakeStringCall(std::move(signature), [](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const auto size_of = [&](int32_t row) {
      return IsValid(strings[row]) ? int64_t{strings[row].size()} : kDeferred;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      std::string_view rest = strings[row].text();
      if (IsAscii(strings[row])) return void(std::reverse_copy(rest.begin(), rest.end(), out));
      while (!rest.empty()) {
        const int length = CharacterBytes(rest.front());
        Append(rest.substr(0, length), out + rest.size() - length);
        rest.remove_prefix(length);
      }
    });
  });
}

ExprPtr MakePad(Signature signature) {
  const bool on_left = signature.name == "lpad";
  return MakeStringCall(std::move(signature), [on_left](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const simd::Operand<int32_t> lengths = call.arguments[1].operand<int32_t>();
    const ValueReader<StringView> fills = call.arguments[2].reader<StringView>();
    std::optional<Padded> padded;
    const auto size_of = [&](int32_t row) -> int64_t {
      // Far below zero, Spark's count of the missing characters wraps.
      if (lengths[row] < 0 || !IsValid(strings[row]) || !IsValid(fills[row])) return kDeferred;
      padded.emplace(strings[row], lengths[row], fills[row]);
      return padded->kept.size() + padded->whole_fills * fills[row].size() +
             padded->last_fill.size();
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      if (!on_left) out = Append(padded->kept, out);
      out = Append(padded->last_fill, Repeat(fills[row].text(), padded->whole_fills, out));
      if (on_left) Append(padded->kept, out);
    });
  });
}

ExprPtr MakeCharPadding(Signature signature) {
  const bool checks = signature.name == "char_check";
  return MakeStringCall(std::move(signature), [checks](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const int32_t length = *call.arguments[1].data<int32_t>();
    const auto missing = [&](int32_t row) { return length - CharacterCount(strings[row]); };
    // What Spark wrote is padded already.
    bool all_padded = true;
    call.rows.ForEach([&](int32_t row) { all_padded = all_padded && missing(row) == 0; });
    if (all_padded) return call.arguments[0];
    int64_t spaces = 0;
    const auto size_of = [&](int32_t row) {
      spaces = missing(row);
      if (spaces < 0 && checks) return kDeferred;
      spaces = std::max<int64_t>(spaces, 0);
      return strings[row].size() + spaces;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      std::fill_n(Append(strings[row].text(), out), spaces, ' ');
    });
  });
}

}  // namespace colonnade
