// Functions that are null when any argument is. Nulls, laziness and hard rows are handled here
// once, so a kernel sees only rows with values, and may leave any of them to Spark.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "expr/expr.h"
#include "expr/jvm_expressions.h"

namespace colonnade {

// A call as the plan states it. The engine infers nothing.
struct Signature {
  std::string_view name;
  Type type;
  std::vector<ExprPtr> arguments;
  // Whether Spark's evaluation mode makes an overflow, or a zero divisor, more than a wrap or a
  // null.
  bool checks_overflow = false;
  bool checks_zero_divisor = false;
  // Whether Spark raises an error for some other arguments, such as an index past the end.
  bool checks_domain = false;
  std::optional<JvmFunction> twin;

  // Removes the last argument, a literal that sets the kernel up and that its twin doesn't take.
  Vector TakeParameter();
  // The same, for one that must be a string.
  Vector TakeTextParameter();
};

// A kernel's work on one batch.
struct KernelCall {
  std::span<const Vector> arguments;
  // Selected, and with no null argument unless it asked for them. A kernel removes the rows that it
  // makes null, or false.
  Selection rows;
  // Those of `rows` that the kernel leaves to its twin.
  Selection deferred;
  Evaluator& evaluator;

  MemoryPool& pool() const { return evaluator.pool(); }
  int32_t size() const { return rows.size(); }

  // Calls `compute(row, result)` for each row, and defers the row if that returns false.
  template <typename Out, typename Compute>
  Vector Map(Compute compute) {
    Vector result = Vector::Flat<Out>(size(), pool());
    Out* out = result.data<Out>();
    if constexpr (std::is_same_v<Out, StringView>) std::fill_n(out, size(), StringView());
    for (int32_t index = 0; index < rows.word_count(); ++index) {
      // By runs of rows, so that a dense batch is a plain counted loop.
      for (uint64_t word = rows.words()[index]; word != 0;) {
        const int first = std::countr_zero(word);
        const int end = first + std::countr_one(word >> first);
        for (int32_t row = index * 64 + first; row < index * 64 + end; ++row) {
          if (!compute(row, out[row])) [[unlikely]]
            deferred.Add(row);
        }
        word &= ~bits::LowMask(end);
      }
    }
    return result;
  }
};

// The validity of what it returns is ignored.
using Kernel = std::function<Vector(KernelCall&)>;
using PredicateKernel = std::function<void(KernelCall&)>;

// Spark skips the later operands of a null one, and evaluates a divisor before its dividend. Only a
// few functions evaluate every operand, and those have a value where an operand is null.
enum class Order { kLeftFirst, kRightFirst, kEagerWithNulls };

ExprPtr MakeCall(Signature signature, Kernel kernel, Order order = Order::kLeftFirst);
// The same. If all arguments but one are literals, a dictionary in that one is computed only once.
ExprPtr MakeStringCall(Signature signature, Kernel kernel, Order order = Order::kLeftFirst);
ExprPtr MakePredicate(Signature signature, PredicateKernel kernel);

// The value of an argument that is a literal and not null, or else null.
const Vector* LiteralValue(const ExprPtr& argument);
// The same, and null too if it isn't a string.
const Vector* LiteralText(const ExprPtr& argument);

}  // namespace colonnade
