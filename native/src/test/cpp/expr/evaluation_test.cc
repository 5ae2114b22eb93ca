// How expressions share a batch with the JVM. Their values are tested against Spark, in SQL.
#include <gtest/gtest.h>

#include <map>

#include "common/error.h"
#include "expr/functions.h"
#include "operator/project.h"
#include "testing/batches.h"
#include "testing/fake_task.h"

namespace colonnade::testing {
namespace {

constexpr Type kLong{TypeKind::kInt64};

// Expression n returns its first argument, fails at the value n, and stops after `rows_per_call`.
class FakeJvm : public JvmExpressions {
 public:
  explicit FakeJvm(MemoryPool& pool) : pool_(pool) {}

  Result Evaluate(int id, const Batch& arguments) override {
    std::vector<std::optional<int64_t>> values;
    Result result;
    for (int32_t row = 0; row < std::min(arguments.row_count, rows_per_call[id]) && !result.error;
         ++row) {
      const int64_t value = arguments.columns[0].data<int64_t>()[row];
      seen[id].push_back(value);
      if (value == id) {
        result.error = std::make_exception_ptr(std::range_error(std::to_string(id)));
      } else {
        values.emplace_back(value);
      }
    }
    if (!values.empty()) result.values = VectorOf(values, pool_);
    return result;
  }

  std::map<int, int32_t> rows_per_call;
  std::map<int, std::vector<int64_t>> seen;

 private:
  MemoryPool& pool_;
};

class EvaluationTest : public ::testing::Test {
 protected:
  ExprPtr JvmCall(int id, int32_t rows_per_call = kMaxBatchRows) {
    jvm_.rows_per_call[id] = rows_per_call;
    return MakeJvmCall(kLong, {&jvm_, id}, {column_});
  }

  FilterProject Project(const std::vector<std::optional<int64_t>>& values,
                        std::vector<ExprPtr> outputs) {
    const Batch batch{static_cast<int32_t>(values.size()), {VectorOf(values, task_.pool())}};
    return {task_.NewOperatorContext(), SourceOf({batch}), {}, std::move(outputs)};
  }

  FakeTask task_;
  FakeJvm jvm_{task_.pool()};
  ExprPtr column_ = std::make_shared<ColumnRef>(kLong, 0);
};

TEST_F(EvaluationTest, EmitsTheRowsBeforeTheFirstFailure) {
  FilterProject project = Project({1, 2, 3, 4, 5}, {JvmCall(5), JvmCall(3), JvmCall(4)});
  EXPECT_EQ(project.Next()->row_count, 2);
  try {
    project.Next();
    FAIL();
  } catch (const std::range_error& error) {
    EXPECT_STREQ(error.what(), "3");
  }
}

TEST_F(EvaluationTest, ANumberIsNotTakenForAText) {
  const ExprPtr number = std::make_shared<Literal>(
      kLong, VectorOf(std::vector<std::optional<int64_t>>{-1}, task_.pool()), task_.pool());
  for (const std::string_view name : {"hour", "like", "text_to_time"})
    EXPECT_THROW(MakeFunction({name, kLong, {column_, number}}), InternalError) << name;
}

TEST_F(EvaluationTest, ShortRoundsRepeatNoCall) {
  FilterProject project =
      Project({1, 2, 3, 4, 5, 6, 7}, {JvmCall(-1), JvmCall(-2, 3), JvmCall(-3, 2)});
  const std::vector<Row> rows = Drain(project);
  ASSERT_EQ(rows.size(), 7);
  for (size_t row = 0; row < rows.size(); ++row)
    EXPECT_EQ(rows[row], Row(3, std::to_string(row + 1)));
  for (const int id : {-1, -2, -3})
    EXPECT_EQ(jvm_.seen[id], std::vector<int64_t>({1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(EvaluationTest, OnlyAnOverflowThatIsNotUnderANullReachesTheTwin) {
  jvm_.rows_per_call[-1] = kMaxBatchRows;
  const ExprPtr doubled = MakeFunction({.name = "add",
                                        .type = kLong,
                                        .arguments = {column_, column_},
                                        .checks_overflow = true,
                                        .twin = JvmFunction{&jvm_, -1}});
  Vector values = VectorOf<int64_t>({1, INT64_MAX, INT64_MIN}, task_.pool());
  values.SetNull(1, task_.pool());
  FilterProject project(task_.NewOperatorContext(), SourceOf({Batch{3, {values}}}), {}, {doubled});
  EXPECT_EQ(Drain(project), std::vector<Row>({{"2"}, {std::nullopt}, {std::to_string(INT64_MIN)}}));
  EXPECT_EQ(jvm_.seen[-1], std::vector<int64_t>({INT64_MIN}));
}

}  // namespace
}  // namespace colonnade::testing
