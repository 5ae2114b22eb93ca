// Spark orders every type totally: NaN equals itself and is the largest, and the zeros are equal.
// So each comparison is "equal" or "less", perhaps swapped and perhaps negated.
#include <algorithm>

#include "expr/functions.h"
#include "expr/string_test_cache.h"
#include "simd/compare.h"
#include "vector/string_heap.h"

namespace colonnade {
namespace {

using simd::Comparison;

// Up to this many options, one pass of SIMD comparisons for each beats a search for each row.
constexpr size_t kMaxScannedOptions = 12;

struct Relation {
  Comparison comparison = Comparison::kEqual;
  bool swapped = false;
  bool negated = false;

  template <typename T>
  bool Holds(const T& left, const T& right) const {
    if (comparison == Comparison::kEqual) return left == right;
    return (swapped ? right < left : left < right) != negated;
  }
};

Relation RelationNamed(std::string_view name) {
  if (name == "equal") return {};
  return {Comparison::kLess, name == "gt" || name == "lte", name == "lte" || name == "gte"};
}

void KeepRelated(Relation relation, Type type, const Vector& left, const Vector& right,
                 Selection& rows, MemoryPool& pool) {
  if (left.physical != right.physical) {
    return KeepRelated(relation, type, Widen(left, type, pool), Widen(right, type, pool), rows,
                       pool);
  }
  VisitPhysical(left.physical, [&]<typename T>(T) {
    if constexpr (sizeof(T) <= 8) {
      std::array<uint64_t, kMaxBatchRows / 64> words;
      simd::Compare(relation.comparison, (relation.swapped ? right : left).operand<T>(),
                    (relation.swapped ? left : right).operand<T>(), rows.size(), words.data());
      relation.negated ? rows.Subtract(words.data()) : rows.Intersect(words.data());
    } else {
      const ValueReader<T> lefts = left.reader<T>();
      const ValueReader<T> rights = right.reader<T>();
      rows.KeepIf([&](int32_t row) { return relation.Holds(lefts[row], rights[row]); });
    }
  });
}

class NullSafeEqual final : public Predicate {
 public:
  explicit NullSafeEqual(std::vector<ExprPtr> operands) : operands_(std::move(operands)) {}

  Verdict Test(Evaluator& evaluator, const Selection& rows) override {
    const Vector left = operands_[0]->Evaluate(evaluator, rows);
    const Vector right = operands_[1]->Evaluate(evaluator, rows);
    Selection equal = rows;
    equal.Intersect(left.validity_words());
    equal.Intersect(right.validity_words());
    KeepRelated({}, operands_[0]->type(), left, right, equal, evaluator.pool());
    if (left.validity && right.validity) {
      Selection both_null = rows;
      both_null.Subtract(left.validity_words());
      both_null.Subtract(right.validity_words());
      equal.Unite(both_null);
    }
    return {equal, Selection::None(rows.size())};
  }

 private:
  std::vector<ExprPtr> operands_;
};

class In final : public Predicate {
 public:
  In(ExprPtr value, size_t option_count, const std::function<Vector(size_t)>& option_at,
     MemoryPool& pool)
      : value_(std::move(value)), heap_(pool), strings_(pool), integers_(pool) {
    for (size_t index = 0; index < option_count; ++index) {
      const Vector option = option_at(index);
      if (option.IsNull(0)) {
        has_null_option_ = true;
        continue;
      }
      VisitPhysical(option.physical, [&]<typename T>(T) {
        if constexpr (std::is_same_v<T, StringView>) {
          strings_.push_back(heap_.Copy(*option.data<T>()));
        } else if (std::is_floating_point_v<T> || option_count <= kMaxScannedOptions) {
          scanned_.push_back(Vector::Constant(option, kMaxBatchRows, pool));
        } else {
          integers_.push_back(*option.data<T>());
        }
      });
    }
    std::sort(strings_.begin(), strings_.end());
    std::sort(integers_.begin(), integers_.end());
  }

  Verdict Test(Evaluator& evaluator, const Selection& rows) override {
    const Vector values = value_->Evaluate(evaluator, rows);
    Verdict verdict{rows, rows};
    verdict.is_true.Intersect(values.validity_words());
    if (!has_null_option_) verdict.is_null.Subtract(verdict.is_true.words());
    KeepListed(values, verdict.is_true, evaluator.pool());
    verdict.is_null.Subtract(verdict.is_true.words());
    return verdict;
  }

 private:
  void KeepListed(const Vector& values, Selection& rows, MemoryPool& pool) {
    if (values.physical == Physical::kString) {
      return string_tests_.KeepIf(values, rows, pool, [&](const StringView& value) {
        return strings_.size() <= kMaxScannedOptions
                   ? std::ranges::find(strings_, value) != strings_.end()
                   : std::binary_search(strings_.begin(), strings_.end(), value);
      });
    }
    if (!integers_.empty()) {
      return VisitPhysical(values.physical, [&]<typename T>(T) {
        if constexpr (!std::is_same_v<T, StringView> && !std::is_floating_point_v<T>) {
          const simd::Operand<T> numbers = values.operand<T>();
          rows.KeepIf([&](int32_t row) {
            return std::binary_search(integers_.begin(), integers_.end(), Int128{numbers[row]});
          });
        }
      });
    }
    Selection listed = Selection::None(rows.size());
    for (const Vector& option : scanned_) {
      Selection equal = rows;
      KeepRelated({}, value_->type(), values, option, equal, pool);
      listed.Unite(equal);
    }
    rows = listed;
  }

  ExprPtr value_;
  StringHeap heap_;
  // Both sorted.
  PoolVector<StringView> strings_;
  PoolVector<Int128> integers_;
  std::vector<Vector> scanned_;
  bool has_null_option_ = false;
  StringTestCache string_tests_;
};

}  // namespace

ExprPtr MakeComparison(Signature signature) {
  const Relation relation = RelationNamed(signature.name);
  const Type type = signature.arguments[0]->type();
  const Vector* literal = LiteralText(signature.arguments[1]);
  if (type.kind == TypeKind::kString && literal != nullptr) {
    return MakePredicate(
        std::move(signature), [relation, right = *literal->data<StringView>(),
                               tests = StringTestCache()](KernelCall& call) mutable {
          tests.KeepIf(call.arguments[0], call.rows, call.pool(),
                       [&](const StringView& left) { return relation.Holds(left, right); });
        });
  }
  return MakePredicate(std::move(signature), [relation, type](KernelCall& call) {
    KeepRelated(relation, type, call.arguments[0], call.arguments[1], call.rows, call.pool());
  });
}

ExprPtr MakeNullSafeEqual(Signature signature) {
  return std::make_shared<NullSafeEqual>(std::move(signature.arguments));
}

ExprPtr MakeIn(ExprPtr value, size_t option_count, const std::function<Vector(size_t)>& option,
               MemoryPool& pool) {
  return std::make_shared<In>(std::move(value), option_count, option, pool);
}

}  // namespace colonnade
