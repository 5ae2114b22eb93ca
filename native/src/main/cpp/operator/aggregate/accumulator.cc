#include "operator/aggregate/accumulator.h"

namespace colonnade {

Schema StateSchema(const AggregateCall& call) {
  using enum AggregateFunction;
  switch (call.function) {
    case kBoundedSum:
    case kFirst:
    case kLast:
      return {call.type, {TypeKind::kBoolean}};
    case kUnboundedSum:
      return {call.type, {TypeKind::kBoolean}, {TypeKind::kString}};
    case kMoments:
      return {call.type, call.type, call.type};
    default:
      return {call.type};
  }
}

AccumulatorPtr MakeAccumulator(const AggregateCall& call, MemoryPool& pool) {
  using enum AggregateFunction;
  switch (call.function) {
    case kCount:
      return MakeCount(call, pool);
    case kSum:
      return MakeSum(call, pool);
    case kMoments:
      return MakeMoments(call, pool);
    case kBoundedSum:
      return MakeBoundedSum(call, pool);
    case kUnboundedSum:
      return MakeUnboundedSum(call, pool);
    case kFirst:
    case kLast:
      return MakePick(call, pool);
    default:
      return call.type.kind == TypeKind::kString ? MakePick(call, pool)
                                                 : MakeNumberFold(call, pool);
  }
}

}  // namespace colonnade
