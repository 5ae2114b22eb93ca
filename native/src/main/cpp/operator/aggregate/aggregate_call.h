#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "vector/type.h"

namespace colonnade {

// The primitives that Spark's aggregate functions are made of. Each has a state of one or more
// columns, laid out as Spark's buffer is. It either takes values, or merges such states.
enum class AggregateFunction : uint8_t {
  // (count). The rows, or those where its argument isn't null.
  kCount,
  // (sum), null if there was no value. Of longs, or of doubles in row order.
  kSum,
  // (sum, is_empty). Of decimals or longs. The sum turns null for good at the step where it leaves
  // its type. Merging may omit is_empty.
  kBoundedSum,
  // (sum, is_empty, excess). Of decimals, with no limit on the way. A sum that ends outside its
  // type
  // is null, and then `excess` holds it as big-endian bytes. Merging may omit trailing columns.
  kUnboundedSum,
  // (value), null if there was none.
  kMin,
  kMax,
  kBitAnd,
  kBitOr,
  kBitXor,
  // (value, is_set). Takes the same, and so picks among the rows whose second argument is true.
  kFirst,
  kLast,
  // (n, mean, m2). Of doubles.
  kMoments,
};

struct AggregateCall {
  AggregateFunction function;
  // Of the first state column.
  Type type;
  // Columns of the input.
  std::vector<int> arguments;
  bool merges = false;
  // For kSum of longs. Raises Spark's error for adding these two. If absent, the sum wraps.
  std::function<void(int64_t, int64_t)> raise_overflow;
};

Schema StateSchema(const AggregateCall& call);

// Whether merging the states of parts of the rows can round differently from one pass over them.
inline bool RoundsByOrder(const AggregateCall& call) {
  return call.function == AggregateFunction::kMoments ||
         (call.function == AggregateFunction::kSum && call.type.kind == TypeKind::kDouble);
}

}  // namespace colonnade
