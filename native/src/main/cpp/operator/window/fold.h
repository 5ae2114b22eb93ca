#pragma once

#include <memory>
#include <span>

#include "operator/window/window_spec.h"
#include "vector/batch.h"

namespace colonnade {

// The rows from `begin` to before `end`. There are none if `end` isn't the greater.
struct FrameRows {
  int32_t begin;
  int32_t end;
};

// An aggregate function, applied to a frame's values one by one, in order, as Spark applies it.
// One thread at a time.
class Fold {
 public:
  virtual ~Fold() = default;

  // For each row, the result of the rows since the latest of `starts`, in this call or an earlier.
  virtual Vector Running(const Vector& values, const Selection& starts) = 0;

  // A result for each frame. The values aren't strings.
  virtual Vector OverFrames(const Vector& values, std::span<const FrameRows> frames) const = 0;
};

std::unique_ptr<Fold> MakeFold(const WindowCall& call, Type argument, MemoryPool& pool);

}  // namespace colonnade
