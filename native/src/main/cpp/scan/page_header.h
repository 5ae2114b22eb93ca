#pragma once

#include <cstdint>

#include "common/bytes.h"

namespace colonnade {

// The numbers of these two are those of Parquet's own metadata. A file may hold others.
enum class PageType : int32_t { kData = 0, kDictionary = 2, kDataV2 = 3 };

enum class PageEncoding : int32_t {
  kPlain = 0,
  kPlainDictionary = 2,
  kRle = 3,
  kDeltaBinaryPacked = 5,
  kDeltaLengthByteArray = 6,
  kDeltaByteArray = 7,
  kRleDictionary = 8,
  kByteStreamSplit = 9
};

// The fields that decoding needs. No number is negative.
struct PageHeader {
  PageType type = PageType::kData;
  int32_t header_bytes = 0;
  int32_t compressed_bytes = 0;
  int32_t uncompressed_bytes = 0;
  // Nulls included.
  int32_t value_count = 0;
  PageEncoding encoding = PageEncoding::kPlain;
  PageEncoding level_encoding = PageEncoding::kRle;
  // Only in a version 2 page, whose levels come first and are never compressed.
  int32_t repetition_level_bytes = 0;
  int32_t definition_level_bytes = 0;
  bool is_compressed = true;
};

// Parses the header, in Thrift's compact protocol, at the start of `bytes`. Throws CorruptDataError
// if it is damaged or doesn't end within them.
PageHeader ParsePageHeader(Bytes bytes);

}  // namespace colonnade
