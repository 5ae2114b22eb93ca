#include "vector/unsafe_rows.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "common/error.h"
#include "simd/row_parts.h"

namespace colonnade {
namespace {

// A wide decimal has this much of the variable-length part, even when it is null.
constexpr int kWideDecimalBytes = 16;

int32_t NullBitsBytes(const Schema& schema) { return bits::WordCount(schema.size()) * 8; }

int32_t FixedPartBytes(const Schema& schema) { return NullBitsBytes(schema) + 8 * schema.size(); }

int32_t MinRowBytes(const Schema& schema) {
  return FixedPartBytes(schema) +
         kWideDecimalBytes * std::ranges::count_if(schema, &Type::is_wide_decimal);
}

simd::StringRun RunOf(const Vector& strings, int32_t first, int32_t count) {
  // The bitmap's padding covers the 16 bytes.
  const uint64_t valid =
      strings.validity ? LoadUnaligned<UInt128>(strings.validity.data() + first / 8) >> first % 8
                       : UINT64_MAX;
  if (!strings.dictionary) return {strings.data<StringView>() + first, nullptr, valid, count};
  return {strings.dictionary->data<StringView>(), strings.codes() + first, valid, count};
}

UInt128 SwapBytes(UInt128 value) {
  return UInt128{__builtin_bswap64(value)} << 64 | __builtin_bswap64(value >> 64);
}

// Lays rows out, and then writes every byte of them. The fixed parts go last, because a string may
// overwrite that of the next row.
class RowWriter {
 public:
  RowWriter(const Schema& schema, const Batch& batch, int32_t first_row, int32_t max_rows,
            MemoryPool& pool)
      : schema_(schema),
        batch_(batch),
        first_row_(first_row),
        max_rows_(max_rows),
        null_words_(bits::WordCount(schema.size())),
        stride_(RoundUp(max_rows, 4)),
        words_(pool.AllocateValues<uint64_t>(stride_ * (null_words_ + schema.size()))),
        sources_(pool.AllocateValues<const uint8_t*>(
            stride_ * std::ranges::count(schema, TypeKind::kString, &Type::kind))),
        size_bits_(schema.size()) {}

  // Takes one row, and as many more as fit. Returns their number.
  int32_t LayOut(int32_t max_bytes, int32_t* offsets) {
    int64_t total = offsets[0] = 0;
    int32_t count = 0;
    // A few at a time, since it isn't known how many will fit.
    for (std::array<uint64_t, 64> sizes{}; count < max_rows_;) {
      const std::span next =
          std::span(sizes).first(std::min<size_t>(sizes.size(), max_rows_ - count));
      Place(count, next);
      for (const int64_t size : next) {
        total += size;
        if (total > max_bytes) [[unlikely]] {
          if (count > 0) return count_ = count;
          COLONNADE_CHECK(total <= INT32_MAX - 15, "a row is under 2 GiB");
        }
        offsets[++count] = total;
      }
    }
    return count_ = count;
  }

  void Write(const int32_t* offsets, uint8_t* bytes) {
    std::vector<const uint64_t*> words;
    for (int32_t word = 0; word < null_words_; ++word) {
      words.push_back(Words(word));
      std::fill_n(Words(word), count_, 0);
    }
    auto* sources = sources_.as<const uint8_t*>();
    for (size_t field = 0; field < schema_.size(); ++field) {
      words.push_back(Slots(field));
      if (schema_[field].kind == TypeKind::kString) {
        simd::ScatterStrings({sources, Slots(field), size_bits_[field]},
                             std::min<int>(FixedPartBytes(schema_), kBufferPadding), offsets,
                             count_, bytes);
        sources += stride_;
      } else if (schema_[field].is_wide_decimal()) {
        WriteWideDecimals(field, offsets, bytes);
      } else {
        words.back() = NumberSlots(field);
      }
      if (batch_.columns[field].validity) MarkNulls(field);
    }
    simd::ScatterWords(words, offsets, count_, bytes);
  }

 private:
  uint64_t* Words(size_t word) const { return words_.as<uint64_t>() + word * stride_; }
  uint64_t* Slots(size_t field) const { return Words(null_words_ + field); }

  // Gives the variable-length values of some rows their places, and finds the rows' sizes.
  void Place(int32_t first, std::span<uint64_t> sizes) {
    std::ranges::fill(sizes, FixedPartBytes(schema_));
    auto* sources = sources_.as<const uint8_t*>() + first;
    for (size_t field = 0; field < schema_.size(); ++field) {
      uint64_t* slots = Slots(field) + first;
      if (schema_[field].kind == TypeKind::kString) {
        size_bits_[field] |=
            simd::PlaceStrings(RunOf(batch_.columns[field], first_row_ + first, sizes.size()),
                               sizes.data(), sources, slots);
        sources += stride_;
      } else if (schema_[field].is_wide_decimal()) {
        for (uint64_t& size : sizes) *slots++ = std::exchange(size, size + kWideDecimalBytes) << 32;
      }
    }
  }

  void WriteWideDecimals(int field, const int32_t* offsets, uint8_t* bytes) const {
    const Vector& column = batch_.columns[field];
    uint64_t* slots = Slots(field);
    for (int32_t i = 0; i < count_; ++i) {
      const int32_t row = first_row_ + i;
      uint8_t* out = bytes + offsets[i] + (slots[i] >> 32);
      const Int128 value = column.physical == Physical::kInt64 ? column.data<int64_t>()[row]
                                                               : column.data<Int128>()[row];
      StoreUnaligned<Int128>(out, 0);
      if (!column.IsNull(row)) slots[i] |= WriteWideDecimal(value, out);
    }
  }

  const uint64_t* NumberSlots(int field) const {
    const Vector& column = batch_.columns[field];
    if (WidthInBytes(column.physical) == 8 && !column.validity)
      return column.data<uint64_t>() + first_row_;
    VisitPhysical(column.physical, [&]<typename T>(T) {
      using Bits = std::conditional_t<
          sizeof(T) == 1, uint8_t,
          std::conditional_t<sizeof(T) == 2, uint16_t,
                             std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;
      ZeroExtend(column.data<Bits>() + first_row_, Slots(field));
    });
    return Slots(field);
  }

  // In fours, which the compiler makes into vector instructions.
  template <typename T>
  void ZeroExtend(const T* __restrict in, uint64_t* __restrict slots) const {
    for (size_t i = 0, end = RoundUp(count_, 4); i < end; i += 4) {
#pragma GCC unroll 4
      for (size_t lane = i; lane < i + 4; ++lane) slots[lane] = in[lane];
    }
  }

  void MarkNulls(int field) const {
    Selection nulls = Selection::Range(batch_.row_count, first_row_, first_row_ + count_);
    nulls.Subtract(batch_.columns[field].validity_words());
    const bool keeps_slot = schema_[field].is_wide_decimal();
    nulls.ForEach([&, null_bits = Words(field / 64), slots = Slots(field)](int32_t row) {
      null_bits[row - first_row_] |= uint64_t{1} << field % 64;
      if (!keeps_slot) slots[row - first_row_] = 0;
    });
  }

  const Schema& schema_;
  const Batch& batch_;
  int32_t first_row_;
  int32_t max_rows_;
  int32_t null_words_;
  size_t stride_;
  // The fixed parts, by column.
  Buffer words_;
  // Where the bytes of each column of strings are.
  Buffer sources_;
  std::vector<uint32_t> size_bits_;
  int32_t count_ = 0;
};

template <typename T>
Vector ReadField(const UnsafeRows& rows, int field, int32_t slot_offset, MemoryPool& pool) {
  Vector column = Vector::Flat<T>(rows.row_count, pool);
  T* out = column.data<T>();
  const int32_t* offsets = rows.offsets.as<int32_t>();
  bool points_into_rows = false;
  for (int32_t i = 0; i < rows.row_count; ++i) {
    const uint8_t* row = rows.bytes.data() + offsets[i];
    if ((row[field / 8] >> (field % 8)) & 1) {
      out[i] = T();
      column.SetNull(i, pool);
    } else if constexpr (sizeof(T) <= 8) {
      out[i] = LoadUnaligned<T>(row + slot_offset);
    } else {
      const auto length = LoadUnaligned<uint32_t>(row + slot_offset);
      const auto start = LoadUnaligned<uint32_t>(row + slot_offset + 4);
      COLONNADE_CHECK(int64_t{start} + length <= offsets[i + 1] - offsets[i],
                      "a field lies inside its row");
      if constexpr (std::is_same_v<T, StringView>) {
        out[i] = StringView::FromPadded(row + start, length);
        points_into_rows |= !out[i].is_inline();
      } else {
        COLONNADE_CHECK(length >= 1 && length <= kWideDecimalBytes, "a decimal has 1 to 16 bytes");
        out[i] = ReadWideDecimal(row + start, length);
      }
    }
  }
  if (points_into_rows) column.heaps.push_back(rows.bytes);
  return column;
}

}  // namespace

int WriteWideDecimal(Int128 value, uint8_t* out) {
  const UInt128 magnitude = value < 0 ? ~value : value;
  const auto high = static_cast<uint64_t>(magnitude >> 64);
  const int bit_length =
      high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(magnitude));
  const int length = bit_length / 8 + 1;
  StoreUnaligned(out, SwapBytes(static_cast<UInt128>(value) << (128 - 8 * length)));
  return length;
}

Int128 ReadWideDecimal(const uint8_t* bytes, int length) {
  return static_cast<Int128>(SwapBytes(LoadUnaligned<UInt128>(bytes))) >> (128 - 8 * length);
}

UnsafeRows ToUnsafeRows(const Schema& schema, const Batch& batch, int32_t first_row,
                        int32_t max_bytes, MemoryPool& pool) {
  const int32_t max_rows =
      std::clamp(max_bytes / std::max(MinRowBytes(schema), 1), 1, batch.row_count - first_row);
  UnsafeRows rows{.offsets = pool.AllocateValues<int32_t>(max_rows + 1)};
  auto* offsets = rows.offsets.as<int32_t>();
  RowWriter writer(schema, batch, first_row, max_rows, pool);
  rows.row_count = writer.LayOut(max_bytes, offsets);
  rows.bytes = pool.Allocate(offsets[rows.row_count]);
  writer.Write(offsets, rows.bytes.data());
  return rows;
}

Batch FromUnsafeRows(const Schema& schema, const UnsafeRows& rows, MemoryPool& pool) {
  const int32_t* offsets = rows.offsets.as<int32_t>();
  const int32_t fixed_part_bytes = FixedPartBytes(schema);
  for (int32_t i = 0; i < rows.row_count; ++i) {
    COLONNADE_CHECK(offsets[i + 1] - offsets[i] >= fixed_part_bytes,
                    "a row has every field of its schema");
  }
  Batch batch{.row_count = rows.row_count};
  for (size_t field = 0; field < schema.size(); ++field) {
    batch.columns.push_back(VisitPhysical(schema[field].physical(), [&]<typename T>(T) {
      return ReadField<T>(rows, field, NullBitsBytes(schema) + 8 * field, pool);
    }));
  }
  return batch;
}

void UnsafeRowSizes(const Schema& schema, const Batch& batch, int64_t* sizes) {
  std::fill_n(sizes, batch.row_count, MinRowBytes(schema));
  for (const Vector& column : batch.columns) {
    if (column.physical != Physical::kString) continue;
    const ValueReader<StringView> strings = column.reader<StringView>();
    for (int32_t row = 0; row < batch.row_count; ++row)
      sizes[row] += column.IsNull(row) ? 0 : RoundUp(strings[row].size(), 8);
  }
}

}  // namespace colonnade
