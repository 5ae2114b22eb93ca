#pragma once

#include <cstddef>

#include "common/bytes.h"

namespace colonnade {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills `out`, and returns less than its size only at the end of the stream.
  virtual size_t Read(MutableBytes out) = 0;
};

class ByteSink {
 public:
  virtual ~ByteSink() = default;

  virtual void Write(Bytes bytes) = 0;
};

}  // namespace colonnade
