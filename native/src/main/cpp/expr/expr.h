#pragma once

#include <memory>
#include <vector>

#include "expr/evaluator.h"

namespace colonnade {

// The rows for which a condition is true, and those for which it is null.
struct Verdict {
  Selection is_true;
  Selection is_null;
};

// A node of an expression. It belongs to one pipeline, and may keep state between batches.
//
// It is evaluated for exactly the rows for which Spark would evaluate it, so it raises no error and
// calls no UDF for any other. Cheap kernels still run over all rows and ignore the rest.
class Expr {
 public:
  explicit Expr(Type type) : type_(type) {}
  virtual ~Expr() = default;

  Type type() const { return type_; }

  // As long as the batch. Outside `rows`, it holds anything that a null slot may.
  virtual Vector Evaluate(Evaluator& evaluator, const Selection& rows) = 0;

  // The same for a boolean, as subsets of `rows`.
  virtual Verdict Test(Evaluator& evaluator, const Selection& rows);

 private:
  Type type_;
};

using ExprPtr = std::shared_ptr<Expr>;

// A boolean that is computed as bitmaps.
class Predicate : public Expr {
 public:
  Predicate() : Expr({TypeKind::kBoolean}) {}

  Vector Evaluate(Evaluator& evaluator, const Selection& rows) final;
  Verdict Test(Evaluator& evaluator, const Selection& rows) override = 0;
};

class ColumnRef final : public Expr {
 public:
  ColumnRef(Type type, int column) : Expr(type), column_(column) {}

  int column() const { return column_; }
  Vector Evaluate(Evaluator& evaluator, const Selection&) override {
    return evaluator.batch().columns[column_];
  }

 private:
  int column_;
};

class Literal final : public Expr {
 public:
  // `value` is flat, with one row.
  Literal(Type type, const Vector& value, MemoryPool& pool)
      : Expr(type), constant_(Vector::Constant(value, kMaxBatchRows, pool)) {}

  const Vector& value() const { return constant_; }
  Vector Evaluate(Evaluator& evaluator, const Selection& rows) override;

 private:
  Vector constant_;
};

// A validity bitmap with exactly `rows` set.
Buffer ValidityOf(const Selection& rows, MemoryPool& pool);

}  // namespace colonnade
