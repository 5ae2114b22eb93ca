#include "operator/join/join_case.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace colonnade::join {
namespace {

using Source = JoinColumn::Source;

class FilteringSource final : public Operator {
 public:
  FilteringSource(const std::vector<Batch>& batches, MemoryPool& pool,
                  std::function<void(int32_t)> on_pull)
      : batches_(batches), pool_(pool), on_pull_(std::move(on_pull)) {}

  std::optional<Batch> Next() override {
    while (next_ < batches_.size()) {
      const Batch& batch = batches_[next_++];
      Selection rows = Selection::All(batch.row_count);
      for (const auto& [column, filter] : filters_) filter->Apply(batch.columns[column], rows);
      on_pull_(rows.Count());
      if (!rows.IsEmpty()) return Select(batch, rows, pool_);
    }
    on_pull_(0);
    return std::nullopt;
  }

  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override {
    EXPECT_EQ(next_, 0);
    filters_.emplace_back(column, std::move(filter));
  }

 private:
  const std::vector<Batch>& batches_;
  MemoryPool& pool_;
  std::function<void(int32_t)> on_pull_;
  size_t next_ = 0;
  std::vector<std::pair<int, std::shared_ptr<const KeyFilter>>> filters_;
};

bool IsString(const Vector& values, int32_t row, const testing::Cell& expected) {
  if (!expected || values.IsNull(row)) return !expected && values.IsNull(row);
  return values.reader<StringView>()[row].text() == *expected;
}

}  // namespace

JoinCase::JoinCase(const Schema& key_schema, uint64_t seed)
    : key_schema_(key_schema), schema_{{TypeKind::kInt64}}, random_(seed) {
  schema_.insert(schema_.end(), key_schema.begin(), key_schema.end());
  schema_.push_back({TypeKind::kString});
}

void JoinCase::AddRows(bool left, int32_t row_count, int32_t max_batch_rows, const Keys& keys) {
  Input& input = left ? left_ : right_;
  for (int32_t added = 0; added < row_count;) {
    const int32_t size = std::min<int32_t>(row_count - added, 1 + random_() % max_batch_rows);
    const auto first = static_cast<int32_t>(input.rows.size());
    Batch batch{size, keys(first, size)};
    Vector numbers = Vector::Flat<int64_t>(size, data_.pool());
    std::iota(numbers.data<int64_t>(), numbers.data<int64_t>() + size, first);
    batch.columns.insert(batch.columns.begin(), numbers);
    batch.columns.push_back(testing::RandomVector({TypeKind::kString}, size, random_, data_.pool(),
                                                  {.max_string_bytes = max_string_bytes}));
    for (testing::Row& row : testing::RowsOf(batch)) {
      const testing::Row key(row.begin() + 1, row.end() - 1);
      const bool has_null = std::ranges::count(key, testing::Cell()) > 0;
      input.key_ids.push_back(has_null ? -1 : key_ids_.emplace(key, key_ids_.size()).first->second);
      input.rows.push_back(std::move(row));
    }
    input.batches.push_back(std::move(batch));
    added += size;
  }
}

JoinCase::Keys JoinCase::RandomKeys(uint64_t distinct_values) {
  return [this, distinct_values](int32_t, int32_t size) {
    return testing::RandomBatch(key_schema_, size, random_, data_.pool(), {distinct_values})
        .columns;
  };
}

JoinCase::Keys JoinCase::KeysOf(const std::function<std::optional<int64_t>(int32_t)>& key) {
  return [this, key](int32_t first, int32_t size) {
    std::vector<std::optional<int64_t>> values(size);
    for (int32_t row = 0; row < size; ++row) values[row] = key(first + row);
    return std::vector{testing::VectorOf(values, data_.pool())};
  };
}

JoinSpec JoinCase::Spec() const {
  std::vector<int> keys(key_schema_.size());
  std::iota(keys.begin(), keys.end(), 1);
  JoinSpec spec{.probe = {schema_, keys}, .build = {schema_, keys}, .null_aware = null_aware};
  SetJoinType(spec, type, builds_left);
  spec.probe.is_optional = probe_is_optional;
  const Source left = builds_left ? Source::kBuild : Source::kProbe;
  const Source right = builds_left ? Source::kProbe : Source::kBuild;
  const int text = std::ssize(schema_) - 1;
  spec.output = {{left, 0}, {left, text}};
  if (spec.emits_pairs) spec.output.insert(spec.output.end(), {{right, 0}, {right, text}});
  if (type == JoinType::kExistence) spec.output.push_back({Source::kMatched});
  if (!condition) return spec;
  spec.condition_columns = {{left, 0}, {right, 0}};
  spec.condition = [this](const Batch& pairs, Selection& rows) {
    const auto* left_rows = pairs.columns[0].data<int64_t>();
    const auto* right_rows = pairs.columns[1].data<int64_t>();
    rows.KeepIf([&](int32_t row) { return condition(left_rows[row], right_rows[row]); });
  };
  return spec;
}

OperatorPtr JoinCase::NewJoin(testing::FakeTask& task, HashJoin::SharedTable shared) {
  auto probe =
      std::make_unique<FilteringSource>(batches(!builds_left), data_.pool(), [this](int32_t rows) {
        pulled_probe_rows += rows;
        before_pull();
      });
  auto build = std::make_unique<FilteringSource>(batches(builds_left), data_.pool(),
                                                 [this](int32_t) { before_pull(); });
  if (keeps_order) {
    return MakeOrderedJoin(Spec(), std::move(probe), std::move(build), std::move(shared),
                           task.NewOperatorContext(), min_spill_bytes);
  }
  return std::make_unique<HashJoin>(Spec(), std::move(probe), std::move(build), std::move(shared),
                                    task.NewOperatorContext(), min_spill_bytes);
}

JoinCase::Answer JoinCase::Expected() const {
  std::vector<std::vector<int64_t>> right_rows_by_key(key_ids_.size());
  for (size_t right = 0; right < right_.rows.size(); ++right) {
    if (right_.key_ids[right] >= 0) right_rows_by_key[right_.key_ids[right]].push_back(right);
  }
  const bool right_has_null = std::ranges::count(right_.key_ids, -1) > 0;
  const std::vector<int64_t> no_rows;
  Answer answer;
  std::vector<bool> right_matched(right_.rows.size());
  for (int64_t left = 0; left < std::ssize(left_.rows); ++left) {
    const int key = left_.key_ids[left];
    bool matched = null_aware && (right_has_null || (key < 0 && !right_.rows.empty()));
    for (const int64_t right : key < 0 ? no_rows : right_rows_by_key[key]) {
      if (condition && !condition(left, right)) continue;
      matched = right_matched[right] = true;
      if (type > JoinType::kFull) break;
      answer.emplace_back(left, right);
    }
    const bool keeps_unmatched =
        type == JoinType::kLeft || type == JoinType::kFull || type == JoinType::kAnti;
    if (matched ? type == JoinType::kSemi : keeps_unmatched) answer.emplace_back(left, -1);
    if (type == JoinType::kExistence) answer.emplace_back(left, matched);
  }
  for (int64_t right = 0; right < std::ssize(right_matched); ++right) {
    if (!right_matched[right] && (type == JoinType::kRight || type == JoinType::kFull))
      answer.emplace_back(-1, right);
  }
  return answer;
}

void JoinCase::Check(Operator& join, const std::function<void()>& after_batch) {
  SCOPED_TRACE(::testing::Message() << "type " << static_cast<int>(type) << ", builds left "
                                    << builds_left << ", condition " << (condition != nullptr));
  const auto number_of = [](const Input& input, const Vector* columns, int32_t row) {
    const int64_t number = columns[0].IsNull(row) ? -1 : columns[0].data<int64_t>()[row];
    static const testing::Cell kNull;
    if (!IsString(columns[1], row, number < 0 ? kNull : input.rows.at(number).back()))
      ADD_FAILURE() << "the string of row " << number;
    return number;
  };
  Answer actual;
  while (const std::optional<Batch> batch = join.Next()) {
    ASSERT_GT(batch->row_count, 0);
    ASSERT_LE(batch->row_count, kMaxBatchRows);
    ASSERT_LE(FlatBytes(*batch), 5 * kTargetBatchBytes);
    const Vector* columns = batch->columns.data();
    for (int32_t row = 0; row < batch->row_count; ++row) {
      int64_t second = type <= JoinType::kFull ? number_of(right_, columns + 2, row) : -1;
      if (type == JoinType::kExistence) second = columns[2].data<int8_t>()[row];
      actual.emplace_back(number_of(left_, columns, row), second);
    }
    after_batch();
  }
  if (keeps_order) {
    ASSERT_TRUE(std::ranges::is_sorted(
        actual, {}, builds_left ? &Answer::value_type::second : &Answer::value_type::first));
  }
  // Sorting is slow without the optimizer, so the answers are compared by an unordered digest.
  const auto digest = [](const Answer& answer) {
    uint64_t sum = 0;
    for (const auto& [left, right] : answer) {
      const uint64_t mixed = (left * 0x9E3779B97F4A7C15u ^ right) * 0xBF58476D1CE4E5B9u;
      sum += (mixed ^ mixed >> 31) * 0x94D049BB133111EBu;
    }
    return sum;
  };
  const Answer expected = Expected();
  ASSERT_EQ(actual.size(), expected.size());
  ASSERT_EQ(digest(actual), digest(expected));
}

}  // namespace colonnade::join
