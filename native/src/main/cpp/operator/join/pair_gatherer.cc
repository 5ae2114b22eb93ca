#include "operator/join/pair_gatherer.h"

#include <algorithm>

namespace colonnade::join {
namespace {

using Source = JoinColumn::Source;

// The strings of a table this small come out as dictionaries, which operators above work on once.
constexpr uint32_t kMaxDictionaryRows = 1024;
constexpr int64_t kMaxDictionaryTableBytes = 256 * kKiB;

bool IsIdentity(std::span<const uint32_t> rows, int32_t row_count) {
  if (std::ssize(rows) != row_count) return false;
  uint32_t difference = 0;
  for (int32_t row = 0; row < row_count; ++row) difference |= rows[row] ^ row;
  return difference == 0;
}

int32_t StringsWithinTarget(const Vector& strings, std::span<const uint32_t> rows) {
  const ValueReader<StringView> values = strings.reader<StringView>();
  int64_t bytes = 0;
  size_t count = 0;
  while (count < rows.size() && bytes < kTargetBatchBytes) bytes += values[rows[count++]].size();
  return count;
}

}  // namespace

PairGatherer::PairGatherer(const std::vector<JoinColumn>& columns, const JoinTable& table,
                           MemoryPool& pool)
    : columns_(columns), table_(table), pool_(pool) {
  const uint32_t row_count = table.rows().row_count();
  if (row_count > 0 && row_count <= kMaxDictionaryRows && table.bytes() <= kMaxDictionaryTableBytes)
    dictionaries_.resize(table.rows().schema().size());
}

int32_t PairGatherer::BatchablePairs(const Batch& probe, const Pairs& pairs) const {
  int32_t count = pairs.size();
  if (std::ranges::find(columns_, Source::kBuild, &JoinColumn::source) != columns_.end())
    count = table_.rows().BatchableRows(pairs.build_rows);
  if (table_.is_unique()) return count;
  // A repeated probe string isn't copied here, but is by whoever keeps the rows.
  for (const auto& [source, index] : columns_) {
    if (source == Source::kProbe && !probe.columns[index].string_heaps().empty())
      count = StringsWithinTarget(probe.columns[index], pairs.probe_rows.first(count));
  }
  return count;
}

Batch PairGatherer::Gather(const Batch& probe, const Pairs& pairs) {
  const bool passes_through = IsIdentity(pairs.probe_rows, probe.row_count);
  Batch result{.row_count = pairs.size()};
  result.columns.reserve(columns_.size());
  for (const auto& [source, index] : columns_) {
    if (source == Source::kBuild) {
      result.columns.push_back(GatherBuildColumn(index, pairs.build_rows));
    } else if (passes_through) {
      result.columns.push_back(probe.columns[index]);
    } else {
      result.columns.push_back(colonnade::Gather(probe.columns[index], pairs.probe_rows, pool_));
    }
  }
  return result;
}

Vector PairGatherer::GatherBuildColumn(int column, std::span<const uint32_t> rows) {
  const RowStore& store = table_.rows();
  if (dictionaries_.empty() || store.schema()[column].kind != TypeKind::kString)
    return store.Gather(column, rows, pool_);
  if (!dictionaries_[column]) {
    std::array<uint32_t, kMaxDictionaryRows> all;
    std::iota(all.begin(), all.end(), 0);
    Vector values = store.Gather(column, std::span(all).first(store.row_count()), pool_);
    values.validity = {};
    dictionaries_[column] = std::make_shared<Vector>(std::move(values));
  }
  const auto count = static_cast<int32_t>(rows.size());
  Vector result =
      Vector::Dictionary(dictionaries_[column], pool_.AllocateValues<uint32_t>(count), count);
  auto* codes = result.data<uint32_t>();
  bool has_nulls = store.has_nulls(column);
  for (int32_t i = 0; i < count; ++i) {
    codes[i] = rows[i] == kNoRow ? 0 : rows[i];
    has_nulls |= rows[i] == kNoRow;
  }
  if (has_nulls) {
    result.validity = pool_.Allocate(bits::WordCount(count) * 8);
    bits::Generate(result.validity.as<uint64_t>(), count,
                   [&](int32_t i) { return rows[i] != kNoRow && !store.IsNull(column, rows[i]); });
  }
  return result;
}

Vector MatchedColumn(const Selection& matched, MemoryPool& pool) {
  Vector column = Vector::Flat<int8_t>(matched.size(), pool);
  simd::BitsToBytes(matched.words(), matched.size(), column.data<int8_t>());
  return column;
}

std::optional<Batch> LoneRowsOf(const JoinSpec& spec, Source side, const Batch& batch,
                                const Selection& matched, MemoryPool& pool) {
  const LoneRows wanted = (side == Source::kProbe ? spec.probe : spec.build).lone_rows;
  Selection rows = Selection::All(batch.row_count);
  if (wanted == LoneRows::kMatched) rows.Intersect(matched.words());
  if (wanted == LoneRows::kUnmatched) rows.Subtract(matched.words());
  if (wanted == LoneRows::kNone || rows.IsEmpty()) return std::nullopt;

  const JoinSide& other_side = side == Source::kProbe ? spec.build : spec.probe;
  Batch all{.row_count = batch.row_count};
  for (const auto& [source, index] : spec.output) {
    if (source == side) {
      all.columns.push_back(batch.columns[index]);
    } else if (source == Source::kMatched) {
      all.columns.push_back(MatchedColumn(matched, pool));
    } else {
      all.columns.push_back(
          Vector::AllNull(other_side.schema[index].physical(), batch.row_count, pool));
    }
  }
  return Select(all, rows, pool);
}

}  // namespace colonnade::join
