#include "operator/hash/key_layout.h"

#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "simd/key_hash.h"

namespace colonnade {
namespace {

// An empty string with a first byte, and a number of 39 digits.
constexpr uint64_t kNullStringHead = uint64_t{1} << 32;
constexpr uint64_t kNullDecimalHigh = uint64_t{1} << 63;

template <typename Visitor>
void ForEachNull(const Vector& values, Visitor visit) {
  if (!values.validity) return;
  Selection nulls = Selection::All(values.size);
  nulls.Subtract(values.validity_words());
  nulls.ForEach(visit);
}

// Calls `visit` with the unsigned type of 1, 2, 4 or 8 bytes.
template <typename Visitor>
void VisitWidth(int bytes, Visitor visit) {
  if (bytes == 1) return visit(uint8_t{});
  if (bytes == 2) return visit(uint16_t{});
  if (bytes == 4) return visit(uint32_t{});
  visit(uint64_t{});
}

void PackStrings(const Vector& values, uint64_t* heads, uint64_t* tails) {
  const ValueReader<StringView> strings = values.reader<StringView>();
  for (int32_t row = 0, count = values.size; row < count; ++row) {
    const StringView string = strings[row];
    heads[row] = string.head();
    tails[row] = string.tail();
  }
  ForEachNull(values, [&](int32_t row) {
    heads[row] = kNullStringHead;
    tails[row] = 0;
  });
}

void PackWideDecimals(const Vector& values, uint64_t* lows, uint64_t* highs) {
  const bool narrow = values.physical == Physical::kInt64;
  for (int32_t row = 0, count = values.size; row < count; ++row) {
    const Int128 value = narrow ? values.data<int64_t>()[row] : values.data<Int128>()[row];
    lows[row] = static_cast<uint64_t>(value);
    highs[row] = static_cast<uint64_t>(value >> 64);
  }
  ForEachNull(values, [&](int32_t row) {
    lows[row] = 0;
    highs[row] = kNullDecimalHigh;
  });
}

template <typename IsNull>
void SetValidity(Vector& values, MemoryPool& pool, IsNull is_null) {
  Buffer validity = AllocateBits(values.size, false, pool);
  bits::Generate(validity.as<uint64_t>(), values.size, [&](int32_t row) { return !is_null(row); });
  if (bits::Count(validity.as<uint64_t>(), values.size) < values.size)
    values.validity = std::move(validity);
}

Vector UnpackStrings(std::span<const uint64_t* const> keys, int word, MemoryPool& pool) {
  Vector result = Vector::Flat<StringView>(keys.size(), pool);
  for (int32_t row = 0; row < result.size; ++row) {
    const uint64_t* words = keys[row] + word;
    result.data<StringView>()[row] =
        StringView::FromWords(words[0] == kNullStringHead ? 0 : words[0], words[1]);
  }
  SetValidity(result, pool, [&](int32_t row) { return keys[row][word] == kNullStringHead; });
  CopyStringsToOwnHeap(result, pool);
  return result;
}

Vector UnpackWideDecimals(std::span<const uint64_t* const> keys, int word, MemoryPool& pool) {
  const bool narrow = std::ranges::all_of(keys, [&](const uint64_t* key) {
    const auto value = LoadUnaligned<Int128>(key + word);
    return value == static_cast<int64_t>(value) || key[word + 1] == kNullDecimalHigh;
  });
  Vector result = Vector::Flat(narrow ? Physical::kInt64 : Physical::kInt128, keys.size(), pool);
  for (int32_t row = 0; row < result.size; ++row) {
    if (narrow) {
      result.data<uint64_t>()[row] = keys[row][word];
    } else {
      result.data<Int128>()[row] = LoadUnaligned<Int128>(keys[row] + word);
    }
  }
  SetValidity(result, pool, [&](int32_t row) { return keys[row][word + 1] == kNullDecimalHigh; });
  return result;
}

}  // namespace

KeyLayout::KeyLayout(Schema schema, NullKeys nulls)
    : schema_(std::move(schema)), fields_(schema_.size()) {
  const auto bits_of = [&](size_t column) { return 8 * WidthInBytes(schema_[column].physical()); };
  encodes_nulls_ = nulls == NullKeys::kEqual && !(schema_.size() == 1 && bits_of(0) == 64);

  // Widths are powers of two, so with the widest first none straddles a word.
  std::vector<size_t> columns(schema_.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, std::greater(), bits_of);
  int used_bits = 0;
  const auto take = [&](int bit_count) {
    const Position position{used_bits / 64, used_bits % 64};
    used_bits += bit_count;
    return position;
  };
  for (const size_t column : columns) {
    fields_[column].value = take(bits_of(column));
    if (schema_[column].kind == TypeKind::kString)
      string_words_.push_back(fields_[column].value.word);
  }
  for (const size_t column : columns) {
    if (encodes_nulls_ && bits_of(column) <= 64) fields_[column].null_flag = take(1);
  }
  word_count_ = std::max<int>(1, bits::WordCount(used_bits));
}

void KeyLayout::PackColumn(size_t column, const Vector& values, PackedKeys& packed) const {
  const Field field = fields_[column];
  auto* words = packed.storage.as<uint64_t>();
  uint64_t* __restrict out = words + field.value.word * packed.stride;
  const Type type = schema_[column];
  if (type.kind == TypeKind::kString) return PackStrings(values, out, out + packed.stride);
  if (type.is_wide_decimal()) return PackWideDecimals(values, out, out + packed.stride);

  const int width = WidthInBytes(type.physical());
  if (width == 8) {
    std::memcpy(out, values.values.data(), values.size * sizeof(uint64_t));
  } else {
    VisitWidth(width, [&]<typename T>(T) {
      const T* __restrict in = values.data<T>();
      for (int32_t row = 0, count = values.size; row < count; ++row)
        out[row] |= uint64_t{in[row]} << field.value.shift;
    });
  }
  ForEachNull(values,
              [&](int32_t row) { out[row] &= ~(bits::LowMask(8 * width) << field.value.shift); });
  if (field.null_flag.word < 0) return;
  ForEachNull(values, [&](int32_t row) {
    words[field.null_flag.word * packed.stride + row] |= uint64_t{1} << field.null_flag.shift;
  });
}

void KeyLayout::Hash(PackedKeys& packed, uint64_t seed, MemoryPool& pool) const {
  const int32_t count = packed.row_count;
  auto* hashes = packed.hash_storage.as<uint64_t>();
  simd::StartHashes(packed.word(0), seed, count, hashes);
  const Buffer contents = string_words_.empty() ? Buffer() : pool.AllocateValues<uint64_t>(count);
  for (int word = 1; word < word_count_; ++word) {
    const uint64_t* words = packed.word(word);
    if (std::ranges::binary_search(string_words_, word - 1)) {
      const uint64_t* heads = packed.word(word - 1);
      auto* tails = contents.as<uint64_t>();
      for (int32_t row = 0; row < count; ++row) {
        const StringView string = StringView::FromWords(heads[row], words[row]);
        tails[row] = string.is_inline() ? words[row] : XXH3_64bits(string.data(), string.size());
      }
      words = tails;
    }
    simd::ExtendHashes(words, count, hashes);
  }
}

PackedKeys KeyLayout::Pack(const Batch& keys, uint64_t seed, MemoryPool& pool) const {
  // The extra cache line keeps the words of one row from competing for the same cache set.
  const size_t stride = RoundUp<size_t>(keys.row_count, 64) + 8;
  PackedKeys packed{.row_count = keys.row_count,
                    .stride = stride,
                    .storage = pool.AllocateZeroed(stride * word_count_ * sizeof(uint64_t)),
                    .hash_storage = pool.AllocateValues<uint64_t>(keys.row_count)};
  for (size_t column = 0; column < schema_.size(); ++column)
    PackColumn(column, keys.columns[column], packed);
  Hash(packed, seed, pool);
  return packed;
}

Vector KeyLayout::UnpackColumn(size_t column, std::span<const uint64_t* const> keys,
                               MemoryPool& pool) const {
  const Field field = fields_[column];
  const Type type = schema_[column];
  if (type.kind == TypeKind::kString) return UnpackStrings(keys, field.value.word, pool);
  if (type.is_wide_decimal()) return UnpackWideDecimals(keys, field.value.word, pool);

  Vector result = Vector::Flat(type.physical(), keys.size(), pool);
  VisitWidth(WidthInBytes(type.physical()), [&]<typename T>(T) {
    T* __restrict out = result.data<T>();
    for (size_t row = 0; row < keys.size(); ++row)
      out[row] = static_cast<T>(keys[row][field.value.word] >> field.value.shift);
  });
  if (field.null_flag.word >= 0) {
    SetValidity(result, pool, [&](int32_t row) {
      return bits::Test(keys[row] + field.null_flag.word, field.null_flag.shift);
    });
  }
  return result;
}

Batch KeyLayout::Unpack(std::span<const uint64_t* const> keys, MemoryPool& pool) const {
  Batch batch{.row_count = static_cast<int32_t>(keys.size())};
  for (size_t column = 0; column < schema_.size(); ++column)
    batch.columns.push_back(UnpackColumn(column, keys, pool));
  return batch;
}

Buffer HashKeys(const Schema& schema, const Batch& keys, uint64_t seed, MemoryPool& pool) {
  // A KeyTable's seed is zero, which the complement keeps away from small seeds.
  const KeyLayout layout(schema, NullKeys::kEqual);
  return layout.Pack(keys, simd::MixWord(~seed), pool).hash_storage;
}

}  // namespace colonnade
