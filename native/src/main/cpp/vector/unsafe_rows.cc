#include "vector/unsafe_rows.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "common/error.h"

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

// Calls `add(i, bytes)` for what each string of rows `first + i` adds to its row.
template <typename Add>
void ForEachStringSize(const Batch& batch, int32_t first, int32_t count, Add add) {
  for (const Vector& column : batch.columns) {
    if (column.physical != Physical::kString) continue;
    const ValueReader<StringView> strings = column.reader<StringView>();
    for (int32_t i = 0; i < count; ++i) {
      if (!column.IsNull(first + i)) add(i, RoundUp<int64_t>(strings[first + i].size(), 8));
    }
  }
}

UInt128 SwapBytes(UInt128 value) {
  return UInt128{__builtin_bswap64(value)} << 64 | __builtin_bswap64(value >> 64);
}

// Writes BigInteger.toByteArray(), big-endian with no spare sign bytes, and returns its length.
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

// Fills zeroed rows one column at a time.
class RowWriter {
 public:
  RowWriter(const Schema& schema, const UnsafeRows& rows, int32_t first_row)
      : bytes_(rows.bytes.data()),
        offsets_(rows.offsets.as<int32_t>()),
        first_row_(first_row),
        count_(rows.row_count),
        null_bits_bytes_(NullBitsBytes(schema)) {
    std::fill_n(written_.begin(), count_, FixedPartBytes(schema));
  }

  void Write(int field, Type type, const Vector& column) {
    VisitPhysical(column.physical, [&]<typename T>(T) {
      if constexpr (std::is_same_v<T, StringView>) {
        WriteStrings(field, column);
      } else if (type.is_wide_decimal()) {
        WriteWideDecimals<T>(field, column);
      } else if constexpr (sizeof(T) <= 8) {
        const T* values = column.data<T>() + first_row_;
        for (int32_t i = 0; i < count_; ++i) StoreUnaligned(Slot(i, field), values[i]);
      }
    });
    for (int32_t i = 0; column.validity && i < count_; ++i) {
      if (!column.IsNull(first_row_ + i)) continue;
      bits::Set(reinterpret_cast<uint64_t*>(bytes_ + offsets_[i]), field);
      if (!type.is_wide_decimal()) StoreUnaligned<uint64_t>(Slot(i, field), 0);
    }
  }

 private:
  uint8_t* Slot(int32_t i, int field) const {
    return bytes_ + offsets_[i] + null_bits_bytes_ + 8 * field;
  }
  uint8_t* End(int32_t i) const { return bytes_ + offsets_[i] + written_[i]; }

  void Advance(int32_t i, int field, uint32_t length, uint32_t padded_length) {
    StoreUnaligned(Slot(i, field), uint64_t{written_[i]} << 32 | length);
    written_[i] += padded_length;
  }

  void WriteStrings(int field, const Vector& column) {
    const ValueReader<StringView> strings = column.reader<StringView>();
    for (int32_t i = 0; i < count_; ++i) {
      if (column.IsNull(first_row_ + i)) continue;
      const StringView& string = strings[first_row_ + i];
      std::memcpy(End(i), string.data(), string.size());
      Advance(i, field, string.size(), RoundUp(string.size(), 8));
    }
  }

  template <typename T>
  void WriteWideDecimals(int field, const Vector& column) {
    const T* values = column.data<T>() + first_row_;
    for (int32_t i = 0; i < count_; ++i) {
      const int length = column.IsNull(first_row_ + i)
                             ? 0
                             : WriteWideDecimal(static_cast<Int128>(values[i]), End(i));
      Advance(i, field, length, kWideDecimalBytes);
    }
  }

  uint8_t* bytes_;
  const int32_t* offsets_;
  int32_t first_row_;
  int32_t count_;
  int32_t null_bits_bytes_;
  std::array<uint32_t, kMaxBatchRows> written_;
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

UnsafeRows ToUnsafeRows(const Schema& schema, const Batch& batch, int32_t first_row,
                        int32_t max_bytes, MemoryPool& pool) {
  const int32_t min_row_bytes = MinRowBytes(schema);
  const int32_t candidates =
      std::clamp(max_bytes / std::max(min_row_bytes, 1), 1, batch.row_count - first_row);
  std::array<int64_t, kMaxBatchRows> sizes;
  std::fill_n(sizes.begin(), candidates, min_row_bytes);
  ForEachStringSize(batch, first_row, candidates,
                    [&](int32_t i, int64_t bytes) { sizes[i] += bytes; });
  COLONNADE_CHECK(sizes[0] <= INT32_MAX - 15, "a row is under 2 GiB");

  UnsafeRows rows{.offsets = pool.AllocateValues<int32_t>(candidates + 1)};
  auto* offsets = rows.offsets.as<int32_t>();
  offsets[0] = 0;
  do {
    offsets[rows.row_count + 1] = offsets[rows.row_count] + sizes[rows.row_count];
    ++rows.row_count;
  } while (rows.row_count < candidates &&
           offsets[rows.row_count] + sizes[rows.row_count] <= max_bytes);

  rows.bytes = pool.AllocateZeroed(offsets[rows.row_count]);
  RowWriter writer(schema, rows, first_row);
  for (size_t field = 0; field < schema.size(); ++field)
    writer.Write(field, schema[field], batch.columns[field]);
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

int64_t UnsafeRowBytes(const Schema& schema, const Batch& batch) {
  int64_t total = int64_t{MinRowBytes(schema)} * batch.row_count;
  ForEachStringSize(batch, 0, batch.row_count, [&](int32_t, int64_t bytes) { total += bytes; });
  return total;
}

}  // namespace colonnade
