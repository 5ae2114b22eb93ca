#pragma once

#include "host/codecs.h"
#include "scan/scan_source.h"

namespace colonnade {

// Throws CorruptDataError unless `in` decompresses to exactly the size of `out`. That ends a
// Buffer, and `in` lies in Buffers.
void DecompressPage(Codecs& codecs, ScanSource& source, ParquetCodec codec, Bytes in,
                    MutableBytes out);

}  // namespace colonnade
