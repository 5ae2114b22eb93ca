// Functions that make an array from the elements of others, without comparing them.

#include <algorithm>

#include "expr/array_mapping.h"
#include "expr/functions.h"

namespace colonnade {
namespace {

using arrays::AppendElements;
using arrays::ArrayAt;
using arrays::Elements;
using arrays::MakeArrayCall;
using unsafe_layout::BytesOf;
using unsafe_layout::Slots;

// Longer sequences are left to Spark, whose heap holds them before they become bytes.
constexpr int64_t kMaxSequenceLength = 1 << 20;

}  // namespace

ExprPtr MakeArrayConcat(Signature signature) {
  const auto fill = [](KernelCall& call, int32_t row, auto& elements) {
    for (size_t argument = 0; argument < call.arguments.size(); ++argument)
      AppendElements(ArrayAt(call, argument, row), elements);
    return true;
  };
  return MakeArrayCall(std::move(signature), fill);
}

ExprPtr MakeFlatten(Signature signature) {
  return MakeArrayCall(std::move(signature), [](KernelCall& call, int32_t row, auto& elements) {
    const auto parts = Slots<StringView>::OfArray(BytesOf(ArrayAt(call, 0, row)));
    for (int64_t i = 0; i < parts.count(); ++i)
      parts.IsNull(i) ? call.rows.Remove(row) : AppendElements(parts[i], elements);
    return true;
  });
}

ExprPtr MakeArrayReverse(Signature signature) {
  return MakeArrayCall(std::move(signature), [](KernelCall& call, int32_t row, auto& elements) {
    AppendElements(ArrayAt(call, 0, row), elements);
    std::reverse(elements.begin(), elements.end());
    return true;
  });
}

ExprPtr MakeArrayCompact(Signature signature) {
  return MakeArrayCall(std::move(signature), [](KernelCall& call, int32_t row, auto& elements) {
    AppendElements(ArrayAt(call, 0, row), elements);
    std::erase(elements, std::nullopt);
    return true;
  });
}

ExprPtr MakeSlice(Signature signature) {
  return MakeArrayCall(
      std::move(signature), []<typename T>(KernelCall& call, int32_t row, Elements<T>& elements) {
        const int64_t start = call.arguments[1].operand<int32_t>()[row];
        const int64_t length = call.arguments[2].operand<int32_t>()[row];
        const auto slots = Slots<T>::OfArray(BytesOf(ArrayAt(call, 0, row)));
        const int64_t first = start > 0 ? start - 1 : start + slots.count();
        // Where the end passes an int, Spark's generated and interpreted code differ.
        if (start == 0 || length < 0 || first + length > INT32_MAX) return false;
        for (int64_t i = first; first >= 0 && i < std::min(first + length, slots.count()); ++i)
          slots.IsNull(i) ? elements.emplace_back() : elements.emplace_back(slots[i]);
        return true;
      });
}

ExprPtr MakeArrayOfField(Signature signature) {
  const int32_t count = *signature.TakeParameter().data<int32_t>();
  const int32_t field = *signature.TakeParameter().data<int32_t>();
  return MakeArrayCall(
      std::move(signature), [=]<typename T>(KernelCall& call, int32_t row, Elements<T>& elements) {
        const auto structs = Slots<StringView>::OfArray(BytesOf(ArrayAt(call, 0, row)));
        elements.resize(structs.count());
        for (int64_t i = 0; i < structs.count(); ++i) {
          if (structs.IsNull(i)) continue;
          const StringView bytes = structs[i];
          const auto fields = Slots<T>::OfStruct(BytesOf(bytes), count);
          if (!fields.IsNull(field)) elements[i] = fields[field];
        }
        return true;
      });
}

ExprPtr MakeSequence(Signature signature) {
  return MakeArrayCall(
      std::move(signature), []<typename T>(KernelCall& call, int32_t row, Elements<T>& elements) {
        if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t)) {
          const auto argument = [&](int index) -> Int128 {
            return call.arguments[index].operand<T>()[row];
          };
          const Int128 span = argument(1) - argument(0);
          const Int128 step = call.arguments.size() == 3 ? argument(2) : span >= 0 ? 1 : -1;
          // Spark has an error for a span that no long has, whatever the step.
          if (span != static_cast<int64_t>(span) || span == INT64_MIN) return false;
          if (step == 0 || span * step < 0 || span / step >= kMaxSequenceLength) return false;
          for (int64_t i = 0, last = span / step; i <= last; ++i)
            elements.emplace_back(static_cast<T>(argument(0) + i * step));
          return true;
        } else {
          return false;
        }
      });
}

ExprPtr MakeMapPart(Signature signature) {
  const auto part_of =
      signature.name == "map_keys" ? unsafe_layout::KeysOf : unsafe_layout::ValuesOf;
  return MakeCall(std::move(signature), [part_of](KernelCall& call) {
    return text::MapToParts(call, [&](int32_t, const StringView& map, std::string_view& part) {
      const Bytes array = part_of(BytesOf(map));
      part = {reinterpret_cast<const char*>(array.data()), array.size()};
      return true;
    });
  });
}

ExprPtr MakeArrayJoin(Signature signature) {
  // Spark's concat_ws takes a null array for an empty one.
  const bool is_concat = signature.name == "concat_ws_array";
  const auto kernel = [is_concat](KernelCall& call) {
    const Vector& arrays = call.arguments[is_concat ? 1 : 0];
    const Vector& separators = call.arguments[is_concat ? 0 : 1];
    call.rows.Intersect(separators.validity_words());
    const auto for_each_piece = [&](int32_t row, auto visit) {
      if (arrays.IsNull(row)) return;
      const auto strings = Slots<StringView>::OfArray(BytesOf(arrays.reader<StringView>()[row]));
      bool is_first = true;
      for (int64_t i = 0; i < strings.count(); ++i) {
        if (strings.IsNull(i) && call.arguments.size() == 2) continue;
        if (!std::exchange(is_first, false)) visit(separators.reader<StringView>()[row]);
        visit(strings.IsNull(i) ? call.arguments[2].reader<StringView>()[row] : strings[i]);
      }
    };
    const auto size_of = [&](int32_t row) {
      int64_t size = 0;
      for_each_piece(row, [&](const StringView& piece) { size += piece.size(); });
      return size;
    };
    return text::MapToNewStrings(call, size_of, [&](int32_t row, uint8_t* out) {
      for_each_piece(row, [&](const StringView& piece) { out = text::Append(piece.text(), out); });
    });
  };
  return MakeCall(std::move(signature), kernel,
                  is_concat ? Order::kEagerWithNulls : Order::kLeftFirst);
}

}  // namespace colonnade
