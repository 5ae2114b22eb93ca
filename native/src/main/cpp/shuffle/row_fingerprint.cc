#include "shuffle/row_fingerprint.h"

#include <xxhash.h>

#include <algorithm>

#include "block/integer_stream.h"

namespace colonnade::shuffle {
namespace {

template <typename T>
uint64_t Extend(uint64_t fingerprint, const T& value) {
  if constexpr (std::is_same_v<T, StringView>) {
    const uint64_t rest =
        value.is_inline() ? value.tail() : XXH3_64bits(value.data(), value.size());
    return ExtendFingerprint(ExtendFingerprint(fingerprint, value.head()), rest);
  } else if constexpr (std::is_same_v<T, Int128>) {
    const auto low = static_cast<int64_t>(value);
    fingerprint = ExtendFingerprint(fingerprint, low);
    return value == low ? fingerprint : ExtendFingerprint(fingerprint, value >> 64);
  } else {
    return ExtendFingerprint(fingerprint, std::bit_cast<block::IntegerOf<T>>(value));
  }
}

}  // namespace

void FingerprintRows(const Batch& batch, uint64_t* fingerprints) {
  // Two words, so that no one value hashes as null does.
  const auto extend_by_null = [](uint64_t fingerprint) {
    return ExtendFingerprint(ExtendFingerprint(fingerprint, ~uint64_t{0}), 0x6E756C6C);
  };
  std::fill_n(fingerprints, batch.row_count, 0);
  for (const Vector& column : batch.columns) {
    VisitPhysical(column.physical, [&]<typename T>(T) {
      const ValueReader<T> values = column.reader<T>();
      for (int32_t row = 0; row < batch.row_count; ++row) {
        fingerprints[row] = column.IsNull(row) ? extend_by_null(fingerprints[row])
                                               : Extend(fingerprints[row], values[row]);
      }
    });
  }
}

}  // namespace colonnade::shuffle
