#include "vector/vector.h"

#include <algorithm>
#include <cstring>

#include "simd/select.h"

namespace colonnade {
namespace {

Vector Repeat(const Vector& value, int32_t size, MemoryPool& pool) {
  Vector result = Vector::Flat(value.physical, size, pool);
  VisitPhysical(value.physical,
                [&]<typename T>(T) { std::fill_n(result.data<T>(), size, *value.data<T>()); });
  result.heaps = value.heaps;
  return result;
}

}  // namespace

Vector Vector::Flat(Physical physical, int32_t size, MemoryPool& pool) {
  return {.physical = physical,
          .size = size,
          .values = pool.Allocate(RoundUp<size_t>(size, 64) * WidthInBytes(physical))};
}

Vector Vector::Dictionary(std::shared_ptr<const Vector> dictionary, Buffer codes, int32_t size) {
  return {.physical = Physical::kString,
          .encoding = Encoding::kDictionary,
          .size = size,
          .values = std::move(codes),
          .dictionary = std::move(dictionary)};
}

Vector Vector::AllNull(Physical physical, int32_t size, MemoryPool& pool) {
  Vector result = Flat(physical, size, pool);
  std::memset(result.values.data(), 0, result.values.size());
  result.validity = AllocateBits(size, false, pool);
  return result;
}

Vector Vector::Constant(const Vector& value, int32_t size, MemoryPool& pool) {
  Vector result = Repeat(value, 64, pool);
  result.encoding = Encoding::kConstant;
  result.size = size;
  if (value.IsNull(0)) result.validity = AllocateBits(size, false, pool);
  return result;
}

void Vector::SetNull(int32_t row, MemoryPool& pool) {
  if (!validity) validity = AllocateBits(size, true, pool);
  bits::Clear(validity.as<uint64_t>(), row);
}

Buffer AllocateBits(int32_t size, bool value, MemoryPool& pool) {
  Buffer words = pool.Allocate(bits::WordCount(size) * 8);
  std::memset(words.data(), value ? 0xFF : 0, words.size());
  return words;
}

Vector Flatten(const Vector& vector, MemoryPool& pool) {
  if (vector.encoding == Encoding::kFlat) return vector;
  Vector result =
      vector.encoding == Encoding::kConstant
          ? Repeat(vector, vector.size, pool)
          : Gather(*vector.dictionary, {vector.codes(), static_cast<size_t>(vector.size)}, pool);
  result.validity = vector.validity;
  return result;
}

Vector Materialize(const Vector& vector, MemoryPool& pool) {
  return vector.encoding == Encoding::kConstant ? Flatten(vector, pool) : vector;
}

Vector Widen(const Vector& vector, Type type, MemoryPool& pool) {
  if (vector.physical == type.physical()) return vector;
  Vector result = Vector::Flat<Int128>(vector.size, pool);
  const simd::Operand<int64_t> narrow = vector.operand<int64_t>();
  auto* wide = result.data<Int128>();
  for (int32_t row = 0; row < vector.size; ++row) wide[row] = narrow[row];
  result.validity = vector.validity;
  return result;
}

Vector Gather(const Vector& vector, std::span<const uint32_t> indices, MemoryPool& pool) {
  const auto count = static_cast<int32_t>(indices.size());
  Vector result = vector;
  result.size = count;
  if (vector.encoding != Encoding::kConstant) {
    const int width = vector.encoding == Encoding::kDictionary ? 4 : WidthInBytes(vector.physical);
    result.values = pool.Allocate(RoundUp<size_t>(count, 64) * width);
    simd::Gather(width, vector.values.data(), indices.data(), count, result.values.data());
  }
  if (const uint64_t* valid = vector.validity_words()) {
    result.validity = pool.Allocate(bits::WordCount(count) * 8);
    bits::Generate(result.validity.as<uint64_t>(), count,
                   [&](int32_t i) { return bits::Test(valid, indices[i]); });
  }
  return result;
}

void CopyStringsToOwnHeap(Vector& strings, MemoryPool& pool) {
  // The sources are scattered, so they are fetched this many strings ahead.
  constexpr int32_t kPrefetchDistance = 16;
  auto* views = strings.data<StringView>();
  size_t bytes = 0;
  for (int32_t row = 0; row < strings.size; ++row)
    bytes += views[row].is_inline() ? 0 : views[row].size();
  if (bytes == 0) return strings.heaps.clear();
  Buffer heap = pool.Allocate(bytes);
  uint8_t* next = heap.data();
  for (int32_t row = 0; row < strings.size; ++row) {
    if (row + kPrefetchDistance < strings.size)
      __builtin_prefetch(views[row + kPrefetchDistance].data());
    const StringView view = views[row];
    if (view.is_inline()) continue;
    std::memcpy(next, view.data(), view.size());
    views[row] = StringView::FromWords(view.head(), reinterpret_cast<uint64_t>(next));
    next += view.size();
  }
  strings.heaps = {std::move(heap)};
}

}  // namespace colonnade
