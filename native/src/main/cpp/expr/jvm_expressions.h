#pragma once

#include <exception>
#include <optional>
#include <span>

#include "expr/expr.h"

namespace colonnade {

// Spark's own generated code for the expressions that a plan refers to by number.
class JvmExpressions {
 public:
  struct Result {
    // For the leading rows. Absent if the first one failed.
    std::optional<Vector> values;
    // What the next row threw. Without it, any rows left over were left to keep `values` small.
    std::exception_ptr error;
  };

  virtual ~JvmExpressions() = default;

  // Evaluates once for each row, in order.
  virtual Result Evaluate(int id, const Batch& arguments) = 0;
};

// One of those expressions. A kernel's twin is the same Spark node over the kernel's arguments, and
// takes the rows that the kernel leaves: it gives Spark's exact error, or a value too hard to
// match.
struct JvmFunction {
  JvmExpressions* expressions;
  int id;

  // As Expr::Evaluate. Ends the round at the first row that it has no value for.
  Vector Apply(Type type, std::span<const Vector> arguments, Selection rows,
               Evaluator& evaluator) const;
};

// An expression with no kernel. It runs once for each row, even if a round is cut short and redone.
ExprPtr MakeJvmCall(Type type, JvmFunction function, std::vector<ExprPtr> arguments);

}  // namespace colonnade
