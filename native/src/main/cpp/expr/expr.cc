#include "expr/expr.h"

#include <cstring>

#include "simd/select.h"

namespace colonnade {

Verdict Expr::Test(Evaluator& evaluator, const Selection& rows) {
  const Vector values = Flatten(Evaluate(evaluator, rows), evaluator.pool());
  std::array<uint64_t, kMaxBatchRows / 64> truth;
  simd::BytesToBits(values.data<int8_t>(), values.size, truth.data());
  Verdict verdict{rows, rows};
  verdict.is_true.Intersect(values.validity_words());
  verdict.is_null.Subtract(verdict.is_true.words());
  verdict.is_true.Intersect(truth.data());
  return verdict;
}

Vector Predicate::Evaluate(Evaluator& evaluator, const Selection& rows) {
  const Verdict verdict = Test(evaluator, rows);
  Vector result = Vector::Flat<int8_t>(rows.size(), evaluator.pool());
  simd::BitsToBytes(verdict.is_true.words(), rows.size(), result.data<int8_t>());
  if (!verdict.is_null.IsEmpty()) {
    Selection valid = rows;
    valid.Subtract(verdict.is_null.words());
    result.validity = ValidityOf(valid, evaluator.pool());
  }
  return result;
}

Vector Literal::Evaluate(Evaluator&, const Selection& rows) {
  Vector result = constant_;
  result.size = rows.size();
  return result;
}

Buffer ValidityOf(const Selection& rows, MemoryPool& pool) {
  Buffer validity = pool.Allocate(rows.word_count() * sizeof(uint64_t));
  std::memcpy(validity.data(), rows.words(), validity.size());
  return validity;
}

}  // namespace colonnade
