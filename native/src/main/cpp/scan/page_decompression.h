#pragma once

#include "host/codecs.h"
#include "scan/scan_source.h"

namespace colonnade {

// Throws CorruptDataError unless `in` decompresses to exactly the size of `out`. Both lie in Buffers.
void DecompressPage(Codecs& codecs, ParquetCodec codec, Bytes in, MutableBytes out);

}  // namespace colonnade
