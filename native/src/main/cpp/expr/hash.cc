#include <algorithm>

#include "common/error.h"
#include "expr/functions.h"
#include "vector/spark_hash.h"

namespace colonnade {
namespace {

// Not a Call, because a null operand leaves the hash as it is.
class Murmur3 final : public Expr {
 public:
  Murmur3(int32_t seed, std::vector<ExprPtr> operands)
      : Expr({TypeKind::kInt32}), seed_(seed), operands_(std::move(operands)) {}

  Vector Evaluate(Evaluator& evaluator, const Selection& rows) override {
    Vector hashes = Vector::Flat<int32_t>(rows.size(), evaluator.pool());
    std::fill_n(hashes.data<int32_t>(), rows.size(), seed_);
    for (const ExprPtr& operand : operands_)
      MixSparkHash(operand->type(), operand->Evaluate(evaluator, rows), hashes.data<int32_t>());
    return hashes;
  }

 private:
  int32_t seed_;
  std::vector<ExprPtr> operands_;
};

}  // namespace

ExprPtr MakeMurmur3(Signature signature) {
  const Vector* seed = LiteralValue(signature.arguments.front());
  COLONNADE_CHECK(seed != nullptr, "a hash's seed is a literal");
  return std::make_shared<Murmur3>(
      *seed->data<int32_t>(),
      std::vector(signature.arguments.begin() + 1, signature.arguments.end()));
}

}  // namespace colonnade
