#include "shuffle/repeatable_order.h"

#include <algorithm>

#include "operator/sort/sort.h"

namespace colonnade::shuffle {
namespace {

// As floats, the two zeros would tie, and so would all NaNs.
Schema WithFloatsAsIntegers(Schema schema) {
  for (Type& type : schema) {
    if (type.kind == TypeKind::kFloat) type.kind = TypeKind::kInt32;
    if (type.kind == TypeKind::kDouble) type.kind = TypeKind::kInt64;
  }
  return schema;
}

// Gives columns the types of `schema`, which have the same widths.
class Reinterpret final : public Operator {
 public:
  Reinterpret(OperatorPtr input, Schema schema)
      : input_(std::move(input)), schema_(std::move(schema)) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = input_->Next();
    if (!batch) return batch;
    for (size_t column = 0; column < schema_.size(); ++column) {
      if (!schema_[column].is_wide_decimal())
        batch->columns[column].physical = schema_[column].physical();
    }
    return batch;
  }

 private:
  OperatorPtr input_;
  Schema schema_;
};

class RepeatableOrder final : public Operator {
 public:
  RepeatableOrder(OperatorPtr input, const Schema& schema, TaskServices& task) {
    const Schema sorted_types = WithFloatsAsIntegers(schema);
    std::vector<SortKey> keys;
    keys.reserve(schema.size());
    for (int column = 0; column < std::ssize(schema); ++column)
      keys.push_back({column, sorted_types[column]});
    // Numbers usually decide, and cost less.
    std::stable_partition(keys.begin(), keys.end(),
                          [](const SortKey& key) { return key.type.kind != TypeKind::kString; });
    sorted_ = std::make_unique<Reinterpret>(
        MakeSort(std::make_unique<Reinterpret>(std::move(input), sorted_types), sorted_types,
                 std::move(keys), kNoLimit,
                 {task, task.memory().AddChild("sort before repartition"), metrics_}),
        schema);
  }

  std::optional<Batch> Next() override { return sorted_->Next(); }

 private:
  OperatorMetrics metrics_;
  OperatorPtr sorted_;
};

}  // namespace

OperatorPtr MakeRepeatableOrder(OperatorPtr input, const Schema& schema, TaskServices& task) {
  if (schema.empty()) return input;
  return std::make_unique<RepeatableOrder>(std::move(input), schema, task);
}

}  // namespace colonnade::shuffle
