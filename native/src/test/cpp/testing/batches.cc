#include "testing/batches.h"

#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <limits>

namespace colonnade::testing {
namespace {

uint64_t Mix(uint64_t seed) {
  seed = (seed ^ (seed >> 31)) * 0x9E3779B97F4A7C15u + 1;
  return (seed ^ (seed >> 29)) * 0xBF58476D1CE4E5B9u;
}

// The same seed gives the same value. The first few seeds are the edge cases.
template <typename T>
T NumberFor(Type type, uint64_t seed) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    const std::array<T, 7> edges = {
        0, 1, Limits::quiet_NaN(), -T{0}, Limits::infinity(), -Limits::infinity(), Limits::max()};
    return seed < edges.size() ? edges[seed] : static_cast<T>(static_cast<int32_t>(Mix(seed))) / 64;
  } else if (type.kind == TypeKind::kBoolean) {
    return seed & 1;
  } else if (type.kind == TypeKind::kDecimal) {
    Int128 bound = 1;
    for (int digit = 0; digit < std::min<int>(type.precision, sizeof(T) == 8 ? 18 : 38); ++digit)
      bound *= 10;
    const auto any =
        static_cast<Int128>(UInt128{Mix(seed)} << 64 | Mix(~seed)) >> (Mix(seed) % 120);
    const std::array<Int128, 4> edges = {0, -1, bound - 1, 1 - bound};
    return seed < edges.size() ? edges[seed] : any % bound;
  } else {
    const std::array<T, 4> edges = {0, -1, Limits::max(), Limits::min()};
    return seed < edges.size()
               ? edges[seed]
               : static_cast<T>(static_cast<int64_t>(Mix(seed)) >> (Mix(~seed) % 60));
  }
}

std::string StringFor(uint64_t seed, uint32_t max_bytes) {
  // Few letters, so that strings share prefixes. One is zero and one has its sign bit set.
  constexpr std::array<char, 4> kLetters = {'a', 'b', '\0', '\xC3'};
  std::string text(seed == 0 ? 0 : Mix(seed) % (max_bytes + 1), ' ');
  for (char& letter : text) letter = kLetters[(seed = Mix(seed)) >> 62];
  return text;
}

class FunctionSource : public Operator {
 public:
  explicit FunctionSource(std::function<std::optional<Batch>()> next) : next_(std::move(next)) {}

  std::optional<Batch> Next() override {
    EXPECT_FALSE(ended_) << "pulled after its end";
    std::optional<Batch> batch = next_();
    ended_ = !batch;
    return batch;
  }

 private:
  std::function<std::optional<Batch>()> next_;
  bool ended_ = false;
};

}  // namespace

Schema EveryType() {
  return {{TypeKind::kBoolean}, {TypeKind::kInt8},           {TypeKind::kInt16},
          {TypeKind::kInt32},   {TypeKind::kInt64},          {TypeKind::kFloat},
          {TypeKind::kDouble},  {TypeKind::kDecimal, 12, 2}, {TypeKind::kDecimal, 38, 6},
          {TypeKind::kString}};
}

Vector RandomVector(Type type, int32_t size, std::mt19937_64& random, MemoryPool& pool,
                    RandomShape shape) {
  const auto next_seed = [&] {
    if (shape.distinct_values > 0) return random() % shape.distinct_values;
    return random() % 8 == 0 ? random() % 8 : random();
  };
  Vector vector;
  if (type.kind == TypeKind::kString) {
    const bool dictionary = random() % 2 == 0;
    std::vector<Cell> strings(dictionary ? 1 + random() % size : size);
    for (Cell& string : strings) string = StringFor(next_seed(), shape.max_string_bytes);
    vector = StringsOf(strings, pool);
    if (dictionary) {
      vector = Vector::Dictionary(std::make_shared<Vector>(vector),
                                  pool.AllocateValues<uint32_t>(size), size);
      for (int32_t row = 0; row < size; ++row)
        vector.data<uint32_t>()[row] = random() % strings.size();
    }
  } else {
    const bool narrow = type.is_wide_decimal() && random() % 2 == 0;
    vector = Vector::Flat(narrow ? Physical::kInt64 : type.physical(), size, pool);
    VisitPhysical(vector.physical, [&]<typename T>(T) {
      if constexpr (!std::is_same_v<T, StringView>) {
        for (int32_t row = 0; row < size; ++row)
          vector.data<T>()[row] = NumberFor<T>(type, next_seed());
      }
    });
  }
  const uint64_t null_percent = std::array{0, 0, 0, 2, 20, 50, 100}[random() % 7];
  for (int32_t row = 0; row < size; ++row) {
    if (random() % 100 < null_percent) vector.SetNull(row, pool);
  }
  return vector;
}

Batch RandomBatch(const Schema& schema, int32_t row_count, std::mt19937_64& random,
                  MemoryPool& pool, RandomShape shape) {
  Batch batch{.row_count = row_count};
  for (const Type& type : schema)
    batch.columns.push_back(RandomVector(type, row_count, random, pool, shape));
  return batch;
}

Vector StringsOf(const std::vector<Cell>& values, MemoryPool& pool) {
  std::vector<std::optional<StringView>> views;
  views.reserve(values.size());
  for (const Cell& value : values)
    views.push_back(value ? std::optional(StringView(value->data(), value->size())) : std::nullopt);
  Vector vector = VectorOf(views, pool);
  CopyStringsToOwnHeap(vector, pool);
  return vector;
}

std::string ToText(Int128 value) {
  UInt128 magnitude = value < 0 ? -static_cast<UInt128>(value) : value;
  std::string reversed;
  do {
    reversed += static_cast<char>('0' + magnitude % 10);
    magnitude /= 10;
  } while (magnitude != 0);
  if (value < 0) reversed += '-';
  return {reversed.rbegin(), reversed.rend()};
}

std::vector<Cell> CellsOf(const Vector& vector) {
  std::vector<Cell> cells(vector.size);
  VisitPhysical(vector.physical, [&]<typename T>(T) {
    const ValueReader<T> values = vector.reader<T>();
    for (int32_t row = 0; row < vector.size; ++row) {
      if (vector.IsNull(row)) continue;
      if constexpr (std::is_same_v<T, StringView>) {
        cells[row] = values[row].text();
      } else if constexpr (std::is_floating_point_v<T>) {
        std::array<char, 32> text;
        cells[row].emplace(text.begin(), std::to_chars(text.begin(), text.end(), values[row]).ptr);
      } else {
        cells[row] = ToText(values[row]);
      }
    }
  });
  return cells;
}

std::vector<Row> RowsOf(const Batch& batch) {
  std::vector<Row> rows(batch.row_count);
  for (const Vector& column : batch.columns) {
    EXPECT_EQ(column.size, batch.row_count);
    EXPECT_NE(column.encoding, Encoding::kConstant);
    std::vector<Cell> cells = CellsOf(column);
    for (int32_t row = 0; row < batch.row_count; ++row) rows[row].push_back(std::move(cells[row]));
  }
  return rows;
}

std::vector<Row> Drain(BatchSource& source) {
  std::vector<Row> rows;
  while (const std::optional<Batch> batch = source.Next()) {
    EXPECT_GT(batch->row_count, 0);
    EXPECT_LE(batch->row_count, kMaxBatchRows);
    for (Row& row : RowsOf(*batch)) rows.push_back(std::move(row));
  }
  return rows;
}

OperatorPtr SourceOf(std::function<std::optional<Batch>()> next) {
  return std::make_unique<FunctionSource>(std::move(next));
}

OperatorPtr SourceOf(std::vector<Batch> batches) {
  return SourceOf(
      [batches = std::move(batches), next = size_t{0}]() mutable -> std::optional<Batch> {
        if (next == batches.size()) return std::nullopt;
        return std::move(batches[next++]);
      });
}

}  // namespace colonnade::testing
