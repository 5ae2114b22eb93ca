// What a hash join computes. It names no left or right and no join type: every type, building
// either side, is a choice of whether pairs come out and which rows of each side come out alone.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "vector/batch.h"

namespace colonnade::join {

// The rows of one side that come out once each, with nulls for the other side's columns.
enum class LoneRows : uint8_t {
  kNone,
  kUnmatched,  // Outer and anti joins.
  kMatched,    // Semi joins.
  kAll,        // Existence joins.
};

struct JoinSide {
  Schema schema;
  // Columns of the same types on both sides. Floats are compared by their bits.
  std::vector<int> keys;
  LoneRows lone_rows = LoneRows::kNone;
  // Spark's nested loops visit build rows from the oldest, and its hash joins from the newest.
  bool oldest_first = false;
  // Whether, with no row on the other side, this one need not be read and none of its errors count.
  bool is_optional = false;
};

struct JoinColumn {
  // kMatched is a boolean that says whether a lone row had a match.
  enum class Source : uint8_t { kProbe, kBuild, kMatched };

  Source source;
  int index = 0;
};

// Removes the pairs that fail. `pairs` holds the spec's `condition_columns`.
using PairFilter = std::function<void(const Batch& pairs, Selection& rows)>;

struct JoinSpec {
  JoinSide probe;
  JoinSide build;
  // With pairs, only unmatched rows may come out alone. Without, only rows of one side may.
  bool emits_pairs = true;
  // NOT IN: an anti join of the probe side on one key, in which a null matches everything.
  bool null_aware = false;
  std::vector<JoinColumn> output;
  // May be empty.
  PairFilter condition;
  std::vector<JoinColumn> condition_columns;
};

// The other way to say it: by the left and right inputs, which Spark and Substrait use.
enum class JoinType : uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti, kExistence };

// Sets `emits_pairs` and both sides' `lone_rows`.
inline void SetJoinType(JoinSpec& spec, JoinType type, bool builds_left) {
  LoneRows& left = (builds_left ? spec.build : spec.probe).lone_rows;
  LoneRows& right = (builds_left ? spec.probe : spec.build).lone_rows;
  spec.emits_pairs = type <= JoinType::kFull;
  if (type == JoinType::kLeft || type == JoinType::kFull || type == JoinType::kAnti)
    left = LoneRows::kUnmatched;
  if (type == JoinType::kRight || type == JoinType::kFull) right = LoneRows::kUnmatched;
  if (type == JoinType::kSemi) left = LoneRows::kMatched;
  if (type == JoinType::kExistence) left = LoneRows::kAll;
}

inline Schema SchemaOf(const JoinSpec& spec, const std::vector<JoinColumn>& columns) {
  Schema schema;
  for (const auto& [source, index] : columns) {
    const JoinSide& side = source == JoinColumn::Source::kProbe ? spec.probe : spec.build;
    schema.push_back(source == JoinColumn::Source::kMatched ? Type{TypeKind::kBoolean}
                                                            : side.schema[index]);
  }
  return schema;
}

}  // namespace colonnade::join
