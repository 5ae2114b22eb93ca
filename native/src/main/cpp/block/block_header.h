#pragma once

#include <cstdint>

#include "common/bytes.h"

namespace colonnade::block {

// The start of every block, as it lies in the bytes.
struct BlockHeader {
  uint32_t body_bytes;
  uint32_t row_count;
  uint32_t body_checksum;
  // Of the fields above, so that a damaged length is noticed before memory is reserved for it.
  uint32_t header_checksum;

  static BlockHeader Of(int32_t row_count, Bytes body);

  // These throw CorruptDataError.
  void Verify() const;
  void VerifyBody(Bytes body) const;
};

}  // namespace colonnade::block
