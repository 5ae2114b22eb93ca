// Random batches, and batches as plain values that a test can compare and print.
#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "operator/operator.h"

namespace colonnade::testing {

// A value as text, or nothing for null. Decimals are unscaled, and floats keep their bits apart.
using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;

// One column of each kind, and decimals both narrow and wide.
Schema EveryType();

struct RandomShape {
  // Values come from this many different ones, with the type's extremes among them. 0 is any
  // number.
  uint64_t distinct_values = 0;
  uint32_t max_string_bytes = 40;
};

// Picks the encoding, the width of decimals and the share of nulls at random too, and leaves
// garbage under the nulls of numbers.
Vector RandomVector(Type type, int32_t size, std::mt19937_64& random, MemoryPool& pool,
                    RandomShape shape = {});
Batch RandomBatch(const Schema& schema, int32_t row_count, std::mt19937_64& random,
                  MemoryPool& pool, RandomShape shape = {});

template <typename T>
Vector VectorOf(const std::vector<std::optional<T>>& values, MemoryPool& pool) {
  Vector vector = Vector::Flat<T>(values.size(), pool);
  for (int32_t row = 0; row < vector.size; ++row) {
    vector.data<T>()[row] = values[row].value_or(T());
    if (!values[row]) vector.SetNull(row, pool);
  }
  return vector;
}

Vector StringsOf(const std::vector<Cell>& values, MemoryPool& pool);

std::string ToText(Int128 value);
std::vector<Cell> CellsOf(const Vector& vector);
std::vector<Row> RowsOf(const Batch& batch);

// Pulls the source to its end, and checks that each batch keeps the rules of Batch.
std::vector<Row> Drain(BatchSource& source);

// An operator that returns what `next` does.
OperatorPtr SourceOf(std::function<std::optional<Batch>()> next);
OperatorPtr SourceOf(std::vector<Batch> batches);

}  // namespace colonnade::testing
