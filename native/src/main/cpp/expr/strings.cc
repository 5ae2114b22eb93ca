#include <algorithm>

#include "expr/functions.h"
#include "vector/string_heap.h"

namespace colonnade {
namespace {

bool IsAscii(const StringView& string) {
  constexpr uint64_t kSignBits = 0x8080808080808080;
  if (string.is_inline()) return ((string.head() >> 32 | string.tail()) & kSignBits) == 0;
  const uint8_t* bytes = string.data();
  auto all = LoadUnaligned<uint64_t>(bytes + string.size() - 8);
  for (uint32_t offset = 0; offset + 8 <= string.size(); offset += 8)
    all |= LoadUnaligned<uint64_t>(bytes + offset);
  return (all & kSignBits) == 0;
}

// Spark steps by the first byte alone, and takes one that can't start a character as a whole one.
int CharacterBytes(uint8_t first) {
  if (first < 0xC2 || first > 0xF4) return 1;
  return first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
}

int64_t CharacterCount(const StringView& string) {
  if (IsAscii(string)) return string.size();
  int64_t count = 0;
  for (uint32_t offset = 0; offset < string.size(); offset += CharacterBytes(string.data()[offset]))
    ++count;
  return count;
}

// Past the end of the string if its last character is cut short.
int64_t SkipCharacters(const StringView& string, int64_t offset, int64_t count) {
  for (; count > 0 && offset < string.size(); --count)
    offset += CharacterBytes(string.data()[offset]);
  return offset;
}

bool Substring(const StringView& string, int64_t position, int64_t length, StringView& out) {
  const int64_t start = position > 0   ? position - 1
                        : position < 0 ? CharacterCount(string) + position
                                       : 0;
  const int64_t skipped = std::max<int64_t>(start, 0);
  const int64_t taken =
      std::max<int64_t>(std::min<int64_t>(start + length, INT32_MAX) - skipped, 0);
  const bool ascii = IsAscii(string);
  const int64_t begin =
      ascii ? std::min<int64_t>(skipped, string.size()) : SkipCharacters(string, 0, skipped);
  const int64_t end = ascii ? std::min<int64_t>(begin + taken, string.size())
                            : SkipCharacters(string, begin, taken);
  if (end > string.size()) return false;
  out = StringView::FromPadded(string.data() + begin, end - begin);
  return true;
}

// Maps rows to new strings: `size_of(row)` bytes, or negative to defer, that `write(row, out)`
// fills. Ends the round once they make a full batch.
template <typename SizeOf, typename Write>
Vector MapToNewStrings(KernelCall& call, SizeOf size_of, Write write) {
  StringHeap heap(call.pool());
  int64_t written_bytes = 0;
  Vector result = call.Map<StringView>([&](int32_t row, StringView& out) {
    if (written_bytes >= 2 * kTargetBatchBytes) {
      call.evaluator.StopAt(row);
      return true;
    }
    const int64_t size = size_of(row);
    if (size < 0 || size > INT32_MAX) return false;
    std::array<uint8_t, 16> short_bytes{};
    uint8_t* bytes = size <= StringView::kInlineBytes ? short_bytes.data() : heap.Allocate(size);
    write(row, bytes);
    out = StringView::FromPadded(bytes, size);
    written_bytes += size;
    return true;
  });
  result.heaps = heap.buffers();
  return result;
}

}  // namespace

ExprPtr MakeSubstring(Signature signature) {
  return MakeCall(std::move(signature), [](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    const simd::Operand<int32_t> positions = call.arguments[1].operand<int32_t>();
    const simd::Operand<int32_t> lengths = call.arguments[2].operand<int32_t>();
    Vector result = call.Map<StringView>([&](int32_t row, StringView& out) {
      return Substring(strings[row], positions[row], lengths[row], out);
    });
    result.heaps = call.arguments[0].string_heaps();
    return result;
  });
}

ExprPtr MakeLength(Signature signature) {
  const bool in_bytes = signature.name == "octet_length";
  return MakeCall(std::move(signature), [in_bytes](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    return call.Map<int32_t>([&](int32_t row, int32_t& out) {
      out = in_bytes ? strings[row].size() : CharacterCount(strings[row]);
      return true;
    });
  });
}

ExprPtr MakeCaseMapping(Signature signature) {
  const uint8_t first_letter = signature.name == "upper" ? 'a' : 'A';
  return MakeCall(std::move(signature), [first_letter](KernelCall& call) {
    const ValueReader<StringView> strings = call.arguments[0].reader<StringView>();
    // Only the JVM's tables define the case of other letters.
    const auto size_of = [&](int32_t row) {
      return IsAscii(strings[row]) ? int64_t{strings[row].size()} : -1;
    };
    return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      std::ranges::transform(strings[row].text(), out, [first_letter](uint8_t byte) {
        return static_cast<uint8_t>(byte - first_letter) < 26 ? byte ^ 0x20 : byte;
      });
    });
  });
}

ExprPtr MakeConcat(Signature signature) {
  return MakeCall(
      std::move(signature),
      [](KernelCall& call) {
        std::vector<ValueReader<StringView>> parts;
        for (const Vector& argument : call.arguments)
          parts.push_back(argument.reader<StringView>());
        const auto size_of = [&](int32_t row) {
          int64_t size = 0;
          for (const ValueReader<StringView>& part : parts) size += part[row].size();
          return size;
        };
        return MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
          for (const ValueReader<StringView>& part : parts)
            out = std::copy_n(part[row].data(), part[row].size(), out);
        });
      },
      Order::kEager);
}

}  // namespace colonnade
