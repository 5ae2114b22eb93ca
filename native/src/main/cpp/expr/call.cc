#include "expr/call.h"

#include "common/error.h"
#include "expr/conditional.h"
#include "expr/dictionary_kernel.h"

namespace colonnade {
namespace {

// Removes from `rows` those with a null argument.
std::vector<Vector> EvaluateArguments(const std::vector<ExprPtr>& arguments, Order order,
                                      Evaluator& evaluator, Selection& rows) {
  std::vector<Vector> values(arguments.size());

  for (size_t step = 0; step < arguments.size(); ++step) {
    const size_t index = order == Order::kRightFirst ? arguments.size() - 1 - step : step;
    values[index] = arguments[index]->Evaluate(evaluator, rows);
    if (order != Order::kEagerWithNulls) rows.Intersect(values[index].validity_words());
    rows.DropFrom(evaluator.end());
  }
  return values;
}

class Call final : public Expr {
 public:
  Call(Signature signature, Kernel kernel, Order order)
      : Expr(signature.type),
        signature_(std::move(signature)),
        kernel_(std::move(kernel)),
        order_(order) {}

  Vector Evaluate(Evaluator& evaluator, const Selection& rows) override {
    KernelCall call{{}, rows, Selection::None(rows.size()), evaluator};
    const std::vector<Vector> arguments =
        EvaluateArguments(signature_.arguments, order_, evaluator, call.rows);
    call.arguments = arguments;
    Vector result = kernel_(call);
    result.validity =
        call.rows.Count() < rows.Count() ? ValidityOf(call.rows, call.pool()) : Buffer();
    if (call.deferred.IsEmpty()) return result;

    COLONNADE_CHECK(signature_.twin, "a kernel that defers rows has a twin");
    VectorMerger merger(type(), rows, call.pool());
    merger.Add(result, rows);
    merger.Add(signature_.twin->Apply(type(), arguments, call.deferred, evaluator), call.deferred);
    return merger.Finish();
  }

 private:
  Signature signature_;
  Kernel kernel_;
  Order order_;
};

class PredicateCall final : public Predicate {
 public:
  PredicateCall(std::vector<ExprPtr> arguments, PredicateKernel kernel)
      : arguments_(std::move(arguments)), kernel_(std::move(kernel)) {}

  Verdict Test(Evaluator& evaluator, const Selection& rows) override {
    KernelCall call{{}, rows, Selection::None(rows.size()), evaluator};
    const std::vector<Vector> arguments =
        EvaluateArguments(arguments_, Order::kLeftFirst, evaluator, call.rows);
    call.arguments = arguments;
    Selection nulls = rows;
    nulls.Subtract(call.rows.words());
    kernel_(call);
    return {call.rows, nulls};
  }

 private:
  std::vector<ExprPtr> arguments_;
  PredicateKernel kernel_;
};

}  // namespace

Vector Signature::TakeParameter() {
  const Vector* literal = LiteralValue(arguments.back());
  COLONNADE_CHECK(literal != nullptr, "a function's parameter is a literal");
  Vector value = *literal;
  arguments.pop_back();
  return value;
}

Vector Signature::TakeTextParameter() {
  COLONNADE_CHECK(LiteralText(arguments.back()) != nullptr, "a function's parameter is a string");
  return TakeParameter();
}

ExprPtr MakeCall(Signature signature, Kernel kernel, Order order) {
  return std::make_shared<Call>(std::move(signature), std::move(kernel), order);
}

ExprPtr MakeStringCall(Signature signature, Kernel kernel, Order order) {
  std::vector<int> varying;
  for (int index = 0; index < std::ssize(signature.arguments); ++index) {
    if (LiteralValue(signature.arguments[index]) == nullptr) varying.push_back(index);
  }
  if (varying.size() == 1) kernel = DictionaryKernel(std::move(kernel), varying.front());
  return MakeCall(std::move(signature), std::move(kernel), order);
}

ExprPtr MakePredicate(Signature signature, PredicateKernel kernel) {
  return std::make_shared<PredicateCall>(std::move(signature.arguments), std::move(kernel));
}

const Vector* LiteralText(const ExprPtr& argument) {
  return argument->type().kind == TypeKind::kString ? LiteralValue(argument) : nullptr;
}

const Vector* LiteralValue(const ExprPtr& argument) {
  const auto* literal = dynamic_cast<const Literal*>(argument.get());
  return literal != nullptr && !literal->value().IsNull(0) ? &literal->value() : nullptr;
}

}  // namespace colonnade
