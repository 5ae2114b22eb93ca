#pragma once

#include <vector>

#include "expr/expr.h"

namespace colonnade {

// Builds one vector from parts of several.
class VectorMerger {
 public:
  // Those of `rows` that no part covers are null.
  VectorMerger(Type type, const Selection& rows, MemoryPool& pool)
      : type_(type), rows_(rows), valid_(Selection::None(rows.size())), pool_(pool) {}

  // Later parts overwrite earlier ones.
  void Add(const Vector& values, const Selection& rows);

  Vector Finish();

 private:
  Type type_;
  Selection rows_;
  Selection valid_;
  MemoryPool& pool_;
  Vector result_;
};

struct CaseBranch {
  // Null for ELSE.
  ExprPtr condition;
  ExprPtr value;
};

ExprPtr MakeCase(Type type, std::vector<CaseBranch> branches);

}  // namespace colonnade
