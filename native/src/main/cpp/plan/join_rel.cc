// Hash joins.
#include <map>

#include "expr/evaluator.h"
#include "operator/join/ordered_join.h"
#include "operator/join/small_batch_merger.h"
#include "plan/join_table_input.h"
#include "plan/rel_reader.h"

namespace colonnade::plan {
namespace {

using join::JoinColumn;
using join::JoinSpec;
using join::JoinType;

// Field numbers and values, from Substrait's algebra.proto.
constexpr int kHashJoinRel = 13;
constexpr int kLeft = 2;
constexpr int kRight = 3;
constexpr int kCondition = 6;
constexpr int kType = 7;
constexpr int kKeys = 8;
constexpr int kBuildInput = 9;
constexpr int kBuildInputLeft = 1;
constexpr int kMightEqual = 3;

JoinType ReadJoinType(const Message& body) {
  static const std::map<int64_t, JoinType> kTypes = {
      {1, JoinType::kInner}, {2, JoinType::kFull}, {3, JoinType::kLeft},      {4, JoinType::kRight},
      {5, JoinType::kSemi},  {7, JoinType::kAnti}, {11, JoinType::kExistence}};
  const auto type = kTypes.find(body.Int(kType));
  COLONNADE_CHECK(type != kTypes.end(), "a join's type is one that the engine has");
  return type->second;
}

bool KeepsProbeOrder(const Message& body) {
  return body.Child(/*advanced_extension*/ 10).Child(/*enhancement*/ 2).String(/*type_url*/ 1) ==
         "colonnade/KeepProbeOrder";
}

bool HasOptimization(const Message& body, std::string_view name) {
  return std::ranges::any_of(
      body.Child(/*advanced_extension*/ 10).Children(/*optimization*/ 1),
      [&](const Message& optimization) { return optimization.String(/*type_url*/ 1) == name; });
}

void ReadKeys(const Message& body, bool builds_left, JoinSpec& spec) {
  for (const Message& key : body.Children(kKeys)) {
    const Message left = key.Child(/*left*/ 1);
    const Message right = key.Child(/*right*/ 2);
    spec.build.keys.push_back(ReadFieldReference(builds_left ? left : right, spec.build.schema));
    spec.probe.keys.push_back(ReadFieldReference(builds_left ? right : left, spec.probe.schema));
    spec.null_aware |= key.Child(/*comparison*/ 3).Int(/*simple*/ 1) == kMightEqual;
  }
  COLONNADE_CHECK(!spec.build.keys.empty() && ColumnsOf(spec.build.schema, spec.build.keys) ==
                                                  ColumnsOf(spec.probe.schema, spec.probe.keys),
                  "a join has keys, of the same types on both sides");
}

void AddColumns(std::vector<JoinColumn>& columns, const JoinSpec& spec, bool of_build_side) {
  const Schema& schema = (of_build_side ? spec.build : spec.probe).schema;
  const auto source = of_build_side ? JoinColumn::Source::kBuild : JoinColumn::Source::kProbe;
  for (int column = 0; column < std::ssize(schema); ++column) columns.push_back({source, column});
}

// `pair_columns` are the left input's and then the right's.
void ReadCondition(const RelReader& reader, const Message& expression,
                   const std::vector<JoinColumn>& pair_columns, MemoryPool& pool, JoinSpec& spec) {
  ExprReader expressions(reader.functions(), SchemaOf(spec, pair_columns), pool);
  ExprPtr condition = expressions.Read(expression);
  const std::vector<int> read(expressions.columns_read().begin(), expressions.columns_read().end());
  for (const int column : read) spec.condition_columns.push_back(pair_columns[column]);
  spec.condition = [condition, read, width = pair_columns.size(), &pool](const Batch& pairs,
                                                                         Selection& rows) {
    Batch spread{pairs.row_count, std::vector<Vector>(width)};
    for (size_t column = 0; column < read.size(); ++column)
      spread.columns[read[column]] = pairs.columns[column];
    KeepWhere(*condition, spread, rows, pool);
  };
}

// A hint that the hash table is loaded gives the number of its input. The build rel is read once
// more for it, because the join starts over if the table turns out not to fit.
join::HashJoin::SharedTable ReadSharedTable(RelReader& reader, const Message& body,
                                            const Message& build_rel, const JoinSpec& spec,
                                            TaskServices& task) {
  const Message hint = body.Child(/*common*/ 1).Child(/*hint*/ 3);
  constexpr int kLoadedComputations = 12;
  if (!hint.Has(kLoadedComputations)) return nullptr;
  const std::shared_ptr<JoinTableInput> input = reader.host().OpenInputAs<JoinTableInput>(
      "join_table", hint.Child(kLoadedComputations).Int(/*computation_id_reference*/ 1));
  std::shared_ptr<Operator> rows = reader.Read(build_rel).op;
  return [input, rows, side = spec.build, &task]() mutable {
    const std::shared_ptr<Operator> source = std::move(rows);
    const auto build = [&](MemoryPool& pool) {
      auto table = std::make_unique<join::JoinTable>(side, pool);
      while (const std::optional<Batch> batch = source->Next()) table->Append(*batch);
      table->BuildIndex(/*with_filters=*/true, task);
      return table;
    };
    return input->Acquire(build, task);
  };
}

Relation BuildHashJoin(RelReader& reader, const Message& body, OperatorContext context) {
  const bool builds_left = body.Int(kBuildInput) == kBuildInputLeft;
  const Message build_rel = body.Child(builds_left ? kLeft : kRight);
  Relation probe = reader.Read(body.Child(builds_left ? kRight : kLeft));
  Relation build = reader.Read(build_rel);
  JoinSpec spec{.probe = {probe.schema}, .build = {build.schema}};
  const JoinType type = ReadJoinType(body);
  SetJoinType(spec, type, builds_left);
  ReadKeys(body, builds_left, spec);
  spec.build.oldest_first = HasOptimization(body, "colonnade/NestedLoop");
  (builds_left ? spec.build : spec.probe).is_optional =
      HasOptimization(body, "colonnade/OptionalLeft");
  (builds_left ? spec.probe : spec.build).is_optional =
      HasOptimization(body, "colonnade/OptionalRight");
  COLONNADE_CHECK(!spec.null_aware || (type == JoinType::kAnti && !builds_left &&
                                       spec.build.keys.size() == 1 && !body.Has(kCondition)),
                  "a null-aware join is a plain anti join on one key");

  std::vector<JoinColumn> columns;
  AddColumns(columns, spec, builds_left);
  const size_t left_width = columns.size();
  AddColumns(columns, spec, !builds_left);
  if (body.Has(kCondition))
    ReadCondition(reader, body.Child(kCondition), columns, context.pool, spec);
  if (!spec.emits_pairs) columns.resize(left_width);
  if (type == JoinType::kExistence) columns.push_back({JoinColumn::Source::kMatched});
  for (const int column : ReadEmit(body, columns.size())) spec.output.push_back(columns[column]);

  const Schema schema = SchemaOf(spec, spec.output);
  auto shared_table = ReadSharedTable(reader, body, build_rel, spec, context.task);
  OperatorPtr op;
  if (KeepsProbeOrder(body)) {
    op = join::MakeOrderedJoin(std::move(spec), std::move(probe.op), std::move(build.op),
                               std::move(shared_table), context);
  } else {
    op = std::make_unique<join::HashJoin>(std::move(spec), std::move(probe.op), std::move(build.op),
                                          std::move(shared_table), context);
  }
  return {std::make_unique<join::SmallBatchMerger>(std::move(op), schema, context.pool), schema};
}

const RelRegistration kHashJoin(kHashJoinRel, BuildHashJoin);

}  // namespace
}  // namespace colonnade::plan
