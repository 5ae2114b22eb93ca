#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vector/type.h"

namespace colonnade {

// The primitives that Spark's window functions are made of. Each gives one column, and none fails.
enum class WindowFunction : uint8_t {
  // These have no argument and no frame.
  kRowNumber,
  kRank,
  kDenseRank,
  // The value `offset` rows later, or earlier if that is negative. Null outside the partition.
  kShift,

  // The rest fold their frame, in row order, and may give null for an empty one.

  // Of booleans that aren't null.
  kCount,
  // Of longs, which wrap, of doubles, or of decimals whose sum is sure to fit 38 digits.
  kSum,
  // A sum that may overflow, in two columns. The excess is 0 unless it has. Longs stop before the
  // value that would overflow, which is the excess. For decimals the excess counts units of 10^38.
  kCheckedSum,
  kSumExcess,
  kMin,
  kMax,
  // The value with the number `offset`, counted from 1.
  kNth,
  kLast,
};

inline bool IsRanking(WindowFunction function) { return function <= WindowFunction::kDenseRank; }

// The farthest that a frame with two bounds may reach, since its values are held in memory.
inline constexpr int64_t kMaxSlidingOffset = 16384;

// Bounds count rows from the current one, and an absent one is the partition's. With no `first`,
// `last` isn't above 0. With one, there is a `last`, and the argument isn't a string.
struct WindowFrame {
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  // Whether a bound takes in the current row's peers, as in a RANGE frame. It can only be 0.
  bool by_peers = false;
};

struct WindowCall {
  WindowFunction function;
  Type type;
  // A column of the input.
  int argument = 0;
  WindowFrame frame;
  int64_t offset = 0;
  // For kNth and kLast.
  bool ignores_nulls = false;
};

struct WindowSpec {
  Schema input;
  // The input is sorted by these columns, so only their equality matters.
  std::vector<int> partition_keys;
  std::vector<int> order_keys;
  std::vector<WindowCall> calls;
  // Picks from the input's columns, followed by one for each call.
  std::vector<int> output;
};

}  // namespace colonnade
