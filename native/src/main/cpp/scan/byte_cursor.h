#pragma once

#include <cstdint>

#include "common/bytes.h"
#include "common/error.h"

namespace colonnade {

// Reads borrowed bytes in order, and throws CorruptDataError rather than pass their end.
class ByteCursor {
 public:
  explicit ByteCursor(Bytes bytes) : rest_(bytes) {}

  Bytes rest() const { return rest_; }

  Bytes Take(uint64_t count) {
    COLONNADE_CHECK_DATA(count <= rest_.size(), "a length reaches past the end of its page");
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  uint8_t ReadByte() { return Take(1)[0]; }
  uint32_t ReadUint32() { return LoadUnaligned<uint32_t>(Take(4).data()); }

  uint64_t ReadVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = ReadByte();
      value |= uint64_t{byte & 0x7Fu} << shift;
      if (byte < 0x80) return value;
    }
    ThrowCorruptData("a number has over 64 bits");
  }

  int64_t ReadZigzag() {
    const uint64_t value = ReadVarint();
    return static_cast<int64_t>((value >> 1) ^ -(value & 1));
  }

 private:
  Bytes rest_;
};

}  // namespace colonnade
