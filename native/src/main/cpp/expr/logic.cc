// SQL's three-valued logic.
#include "expr/functions.h"

namespace colonnade {
namespace {

Selection FalseRows(const Verdict& verdict, Selection rows) {
  rows.Subtract(verdict.is_true.words());
  rows.Subtract(verdict.is_null.words());
  return rows;
}

// A row is settled by its first false operand under AND, and by its first true one under OR.
class Connective final : public Predicate {
 public:
  explicit Connective(Signature signature)
      : is_or_(signature.name == "or"), operands_(std::move(signature.arguments)) {}

  Verdict Test(Evaluator& evaluator, const Selection& rows) override {
    Selection unsettled = rows;
    Selection nulls = Selection::None(rows.size());
    for (const ExprPtr& operand : operands_) {
      if (unsettled.IsEmpty()) break;
      const Verdict verdict = operand->Test(evaluator, unsettled);
      nulls.Unite(verdict.is_null);
      unsettled.Subtract((is_or_ ? verdict.is_true : FalseRows(verdict, unsettled)).words());
    }
    nulls.Intersect(unsettled.words());
    Verdict result{is_or_ ? rows : unsettled, nulls};
    result.is_true.Subtract((is_or_ ? unsettled : nulls).words());
    return result;
  }

 private:
  bool is_or_;
  std::vector<ExprPtr> operands_;
};

class Not final : public Predicate {
 public:
  explicit Not(ExprPtr operand) : operand_(std::move(operand)) {}

  Verdict Test(Evaluator& evaluator, const Selection& rows) override {
    const Verdict verdict = operand_->Test(evaluator, rows);
    return {FalseRows(verdict, rows), verdict.is_null};
  }

 private:
  ExprPtr operand_;
};

class IsNotNull final : public Predicate {
 public:
  explicit IsNotNull(ExprPtr operand) : operand_(std::move(operand)) {}

  Verdict Test(Evaluator& evaluator, const Selection& rows) override {
    Verdict verdict{rows, Selection::None(rows.size())};
    verdict.is_true.Intersect(operand_->Evaluate(evaluator, rows).validity_words());
    return verdict;
  }

 private:
  ExprPtr operand_;
};

}  // namespace

ExprPtr MakeConnective(Signature signature) {
  return std::make_shared<Connective>(std::move(signature));
}

ExprPtr MakeNot(Signature signature) {
  return std::make_shared<Not>(std::move(signature.arguments[0]));
}

ExprPtr MakeNullTest(Signature signature) {
  ExprPtr is_not_null = std::make_shared<IsNotNull>(std::move(signature.arguments[0]));
  return signature.name == "is_null" ? std::make_shared<Not>(std::move(is_not_null)) : is_not_null;
}

}  // namespace colonnade
