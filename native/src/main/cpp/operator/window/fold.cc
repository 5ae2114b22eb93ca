#include "operator/window/fold.h"

#include <algorithm>

#include "common/error.h"
#include "operator/window/fold_states.h"

namespace colonnade {
namespace {

// Later kernels are faster on decimals of 64 bits.
Vector Narrow(Vector wide, MemoryPool& pool) {
  Vector narrow = Vector::Flat<int64_t>(wide.size, pool);
  const auto* values = wide.data<Int128>();
  auto* out = narrow.data<int64_t>();
  bool fits = true;
  for (int32_t row = 0, size = wide.size; row < size; ++row) {
    const Int128 value = values[row];
    out[row] = static_cast<int64_t>(value);
    fits &= value == static_cast<int64_t>(value);
  }
  if (!fits) return wide;
  narrow.validity = std::move(wide.validity);
  return narrow;
}

template <typename State>
class FoldOf final : public Fold {
  using In = typename State::In;
  using Out = decltype(State::result);
  static constexpr bool kOfStrings = std::is_same_v<In, StringView>;

 public:
  FoldOf(State initial, MemoryPool& pool) : initial_(initial), running_(initial), pool_(pool) {}

  Vector Running(const Vector& values, const Selection& starts) override {
    const Vector flat = AsInput(values);
    State state = running_;
    Vector results =
        Collect(starts.size(),
                [&, initial = initial_, in = flat.data<In>(), validity = flat.validity_words(),
                 starts = starts.words()](int32_t row) -> const State& {
                  if (bits::Test(starts, row)) state = initial;
                  Add(state, in, validity, row);
                  return state;
                });
    running_ = state;
    if constexpr (kOfStrings) {
      results.heaps = flat.heaps;
      if (carried_string_) results.heaps.push_back(carried_string_);
      CarryString();
    }
    return results;
  }

  Vector OverFrames(const Vector& values, std::span<const FrameRows> frames) const override {
    if constexpr (kOfStrings) {
      ThrowInternalError("a sliding frame has no strings", __func__);
    } else {
      const Vector flat = AsInput(values);
      return Collect(frames.size(),
                     [&, in = flat.data<In>(), validity = flat.validity_words()](int32_t index) {
                       State state = initial_;
                       const auto [begin, end] = frames[index];
                       for (int32_t row = begin; row < end; ++row) Add(state, in, validity, row);
                       return state;
                     });
    }
  }

 private:
  static void Add(State& state, const In* values, const uint64_t* validity, int32_t row) {
    if (validity == nullptr || bits::Test(validity, row)) {
      state.Add(values[row]);
    } else {
      state.AddNull();
    }
  }

  Vector AsInput(const Vector& values) const {
    if (PhysicalOf<In>() == Physical::kInt128)
      return Widen(values, {TypeKind::kDecimal, kMaxDecimalDigits}, pool_);
    COLONNADE_CHECK(values.physical == PhysicalOf<In>(), "an argument has its function's type");
    return Flatten(values, pool_);
  }

  // The results of the states that `state_of` gives, for the rows in order.
  template <typename StateOf>
  Vector Collect(int32_t count, StateOf state_of) const {
    Vector results = Vector::Flat<Out>(count, pool_);
    Buffer validity = pool_.Allocate(bits::WordCount(count) * 8);
    bits::Generate(validity.as<uint64_t>(), count, [&, out = results.data<Out>()](int32_t row) {
      const State& state = state_of(row);
      out[row] = state.result;
      return state.is_set;
    });
    if (bits::Count(validity.as<uint64_t>(), count) < count) results.validity = std::move(validity);
    return results.physical == Physical::kInt128 ? Narrow(std::move(results), pool_) : results;
  }

  // Makes the running result outlive the batch that it came from.
  void CarryString() {
    StringView& string = running_.result;
    if (string.data() == carried_string_.data()) return;
    Buffer copy;
    if (!string.is_inline()) {
      copy = pool_.Allocate(string.size());
      std::memcpy(copy.data(), string.data(), string.size());
      string = StringView(copy.data(), string.size());
    }
    carried_string_ = std::move(copy);
  }

  const State initial_;
  State running_;
  MemoryPool& pool_;
  Buffer carried_string_;
};

template <typename State>
std::unique_ptr<Fold> Make(State initial, MemoryPool& pool) {
  return std::make_unique<FoldOf<State>>(initial, pool);
}

}  // namespace

std::unique_ptr<Fold> MakeFold(const WindowCall& call, Type argument, MemoryPool& pool) {
  using enum WindowFunction;
  const bool of_decimals = argument.kind == TypeKind::kDecimal;
  switch (call.function) {
    case kCount:
      return Make(fold::Count(), pool);
    case kSum:
      if (argument.kind == TypeKind::kDouble) return Make(fold::Sum<double>(), pool);
      return call.type.is_wide_decimal() ? Make(fold::Sum<UInt128>(), pool)
                                         : Make(fold::Sum<uint64_t>(), pool);
    case kCheckedSum:
      return of_decimals ? Make(fold::CheckedDecimalSum(), pool)
                         : Make(fold::CheckedLongSum(), pool);
    case kSumExcess:
      return of_decimals ? Make(fold::Excess<fold::CheckedDecimalSum>(), pool)
                         : Make(fold::Excess<fold::CheckedLongSum>(), pool);
    case kMin:
    case kMax:
      return VisitPhysical(argument.physical(), [&]<typename T>(T) {
        return Make(fold::Extreme<T>{call.function == kMax}, pool);
      });
    case kNth:
    case kLast:
      return VisitPhysical(argument.physical(), [&]<typename T>(T) {
        return Make(fold::Pick<T>{call.function == kLast, call.ignores_nulls, call.offset}, pool);
      });
    default:
      ThrowInternalError("a function with a frame is a fold", __func__);
  }
}

}  // namespace colonnade
