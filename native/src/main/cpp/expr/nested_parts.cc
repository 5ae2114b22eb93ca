#include "expr/nested_parts.h"

#include "expr/unsafe_slots.h"

namespace colonnade {
namespace {

using unsafe_layout::Slots;

template <typename T>
Vector NewPart(const Vector& whole, int32_t size, MemoryPool& pool) {
  Vector part = Vector::Flat<T>(size, pool);
  if (std::is_same_v<T, StringView>) part.heaps = whole.string_heaps();
  return part;
}

template <typename T>
void PutNull(Vector& part, int32_t row, MemoryPool& pool) {
  part.data<T>()[row] = {};
  part.SetNull(row, pool);
}

template <typename T>
void Put(const Slots<T>& slots, int64_t index, Vector& part, int32_t row, MemoryPool& pool) {
  if (slots.IsNull(index)) return PutNull<T>(part, row, pool);
  part.data<T>()[row] = slots[index];
}

}  // namespace

Batch FieldsOf(const Vector& structs, const Schema& fields, MemoryPool& pool) {
  const ValueReader<StringView> rows = structs.reader<StringView>();
  Batch result{.row_count = structs.size};
  for (int64_t field = 0; field < std::ssize(fields); ++field) {
    VisitPhysical(fields[field].physical(), [&]<typename T>(T) {
      Vector& part = result.columns.emplace_back(NewPart<T>(structs, structs.size, pool));
      for (int32_t row = 0; row < structs.size; ++row) {
        if (structs.IsNull(row)) {
          PutNull<T>(part, row, pool);
        } else {
          Put(Slots<T>::OfStruct(unsafe_layout::BytesOf(rows[row]), std::ssize(fields)), field,
              part, row, pool);
        }
      }
    });
  }
  return result;
}

Batch ElementsOf(const Vector& collections, const Schema& parts, int32_t* offsets,
                 MemoryPool& pool) {
  const ValueReader<StringView> rows = collections.reader<StringView>();
  const auto array_of = [&](int32_t row, size_t part) {
    const Bytes value = unsafe_layout::BytesOf(rows[row]);
    if (parts.size() == 1) return value;
    return part == 0 ? unsafe_layout::KeysOf(value) : unsafe_layout::ValuesOf(value);
  };
  for (int32_t row = 0; row < collections.size; ++row) {
    const uint64_t count =
        collections.IsNull(row) ? 0 : unsafe_layout::LeadingWord(array_of(row, 0));
    COLONNADE_CHECK(!__builtin_add_overflow(offsets[row], count, &offsets[row + 1]),
                    "an Arrow batch has under 2^31 elements in a column");
  }
  Batch result{.row_count = offsets[collections.size] - offsets[0]};
  for (size_t index = 0; index < parts.size(); ++index) {
    VisitPhysical(parts[index].physical(), [&]<typename T>(T) {
      Vector& part = result.columns.emplace_back(NewPart<T>(collections, result.row_count, pool));
      for (int32_t row = 0; row < collections.size; ++row) {
        if (collections.IsNull(row)) continue;
        const auto elements = Slots<T>::OfArray(array_of(row, index));
        COLONNADE_CHECK(elements.count() == offsets[row + 1] - offsets[row],
                        "a map has a value for each key");
        const int32_t first = offsets[row] - offsets[0];
        for (int32_t element = 0; element < elements.count(); ++element)
          Put(elements, element, part, first + element, pool);
      }
    });
  }
  return result;
}

}  // namespace colonnade
