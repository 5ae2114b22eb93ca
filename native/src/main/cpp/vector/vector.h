#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/bits.h"
#include "memory/memory_pool.h"
#include "simd/operand.h"
#include "vector/type.h"

namespace colonnade {

enum class Encoding : uint8_t {
  kFlat,        // `values` has one value for each row.
  kDictionary,  // `values` has a uint32_t code for each row. Strings only.
  kConstant,    // `values` has one value 64 times. Only inside expressions, never in a Batch.
};

// Reads any encoding by row.
template <typename T>
struct ValueReader {
  simd::Operand<T> values;
  const uint32_t* codes;

  const T& operator[](int32_t row) const {
    return codes != nullptr ? values.values[codes[row]] : values[row];
  }
};

// A column of values. Copies share their buffers, which don't change once a vector is handed on.
//
// A null slot of a number holds anything. A null slot of a string, or its code, is always safe to
// read, so that a loop can ignore nulls.
struct Vector {
  Physical physical = Physical::kInt8;
  Encoding encoding = Encoding::kFlat;
  int32_t size = 0;
  // From MemoryPool::AllocateValues.
  Buffer values;
  // A bit for each row, set where it isn't null. Absent if no row is. Bits past `size` are
  // anything.
  Buffer validity;
  // Flat, not empty, with no nulls and perhaps with duplicates. Consecutive batches share it when
  // they can, so what is computed from it may be kept for as long as the pointer stays the same.
  std::shared_ptr<const Vector> dictionary;
  // What long strings in `values` point into.
  std::vector<Buffer> heaps;

  // Uninitialized values and no nulls.
  static Vector Flat(Physical physical, int32_t size, MemoryPool& pool);

  template <typename T>
  static Vector Flat(int32_t size, MemoryPool& pool) {
    return Flat(PhysicalOf<T>(), size, pool);
  }

  static Vector Dictionary(std::shared_ptr<const Vector> dictionary, Buffer codes, int32_t size);

  static Vector AllNull(Physical physical, int32_t size, MemoryPool& pool);

  // Row 0 of the flat `value`, as a constant of `size` rows.
  static Vector Constant(const Vector& value, int32_t size, MemoryPool& pool);

  // The values of a flat vector.
  template <typename T>
  T* data() const {
    return values.as<T>();
  }

  // The values of a flat or constant vector.
  template <typename T>
  simd::Operand<T> operand() const {
    return {values.as<T>(), encoding == Encoding::kConstant ? 0 : -1};
  }

  template <typename T>
  ValueReader<T> reader() const {
    if (encoding == Encoding::kDictionary) return {dictionary->operand<T>(), codes()};
    return {operand<T>(), nullptr};
  }

  const uint32_t* codes() const { return values.as<uint32_t>(); }

  // Null if no row is null.
  const uint64_t* validity_words() const { return validity.as<uint64_t>(); }

  bool IsNull(int32_t row) const { return validity && !bits::Test(validity_words(), row); }

  // Only for whoever is still building the vector, and owns its validity.
  void SetNull(int32_t row, MemoryPool& pool);

  // What `values` point into, or what the dictionary's do.
  const std::vector<Buffer>& string_heaps() const { return dictionary ? dictionary->heaps : heaps; }
};

// A bitmap with every bit as `value`.
Buffer AllocateBits(int32_t size, bool value, MemoryPool& pool);

// The same rows, flat.
Vector Flatten(const Vector& vector, MemoryPool& pool);

// The same rows as a Batch may hold them: not constant.
Vector Materialize(const Vector& vector, MemoryPool& pool);

// The same rows in `type.physical()`, which differs only for a wide decimal held in 64 bits.
Vector Widen(const Vector& vector, Type type, MemoryPool& pool);

// The rows at `indices`. Strings aren't copied, and a dictionary stays one.
Vector Gather(const Vector& vector, std::span<const uint32_t> indices, MemoryPool& pool);

// Copies the long strings of a flat vector that is still being built into one heap of its own.
void CopyStringsToOwnHeap(Vector& strings, MemoryPool& pool);

}  // namespace colonnade
