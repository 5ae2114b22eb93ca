#include "block/block_header.h"

#include <xxhash.h>

#include <cstddef>

#include "common/error.h"
#include "vector/selection.h"

namespace colonnade::block {
namespace {

uint32_t Checksum(const void* bytes, size_t size) { return XXH3_64bits(bytes, size); }

uint32_t ChecksumOfFields(const BlockHeader& header) {
  return Checksum(&header, offsetof(BlockHeader, header_checksum));
}

}  // namespace

BlockHeader BlockHeader::Of(int32_t row_count, Bytes body) {
  COLONNADE_CHECK(body.size() <= INT32_MAX, "a block is under 2 GiB");
  BlockHeader header{.body_bytes = static_cast<uint32_t>(body.size()),
                     .row_count = static_cast<uint32_t>(row_count),
                     .body_checksum = Checksum(body.data(), body.size())};
  header.header_checksum = ChecksumOfFields(header);
  return header;
}

void BlockHeader::Verify() const {
  COLONNADE_CHECK_DATA(header_checksum == ChecksumOfFields(*this),
                       "a block's header fails its checksum");
  COLONNADE_CHECK_DATA(row_count >= 1 && row_count <= kMaxBatchRows && body_bytes <= INT32_MAX,
                       "a block's size is out of range");
}

void BlockHeader::VerifyBody(Bytes body) const {
  COLONNADE_CHECK_DATA(body_checksum == Checksum(body.data(), body.size()),
                       "a block fails its checksum");
}

}  // namespace colonnade::block
