// A join whose inputs a test chooses, beside a plain twin that gives its answer.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <vector>

#include "operator/join/ordered_join.h"
#include "testing/batches.h"
#include "testing/fake_task.h"

namespace colonnade::join {

inline constexpr std::array kJoinTypes = {JoinType::kInner,    JoinType::kLeft, JoinType::kRight,
                                          JoinType::kFull,     JoinType::kSemi, JoinType::kAnti,
                                          JoinType::kExistence};

// Both inputs have a row number, then the keys, then a string. So does the output, for each side
// that it has.
class JoinCase {
 public:
  using Keys = std::function<std::vector<Vector>(int32_t first_row, int32_t row_count)>;

  JoinCase(const Schema& key_schema, uint64_t seed);

  // Adds rows in batches of random sizes up to `max_batch_rows`.
  void AddRows(bool left, int32_t row_count, int32_t max_batch_rows, const Keys& keys);

  Keys RandomKeys(uint64_t distinct_values);

  // For one key of 64 bits.
  Keys KeysOf(const std::function<std::optional<int64_t>(int32_t row)>& key);

  // Its inputs drop the rows that a key filter offered to them refuses.
  OperatorPtr NewJoin(testing::FakeTask& task, HashJoin::SharedTable shared = {});

  // Compares the row numbers with the twin's, and every column with the input row of that number.
  // `after_batch` runs between pulls.
  void Check(
      Operator& join, const std::function<void()>& after_batch = [] {});

  JoinSpec Spec() const;
  const std::vector<Batch>& batches(bool left) const {
    return left ? left_.batches : right_.batches;
  }
  std::mt19937_64& random() { return random_; }

  JoinType type = JoinType::kInner;
  bool builds_left = false;
  bool null_aware = false;
  bool keeps_order = false;
  bool probe_is_optional = false;
  // Of the left and the right row numbers. May be empty.
  std::function<bool(int64_t, int64_t)> condition;
  int64_t min_spill_bytes = 16 * kKiB;
  uint32_t max_string_bytes = 20;
  // Runs before each pull of an input.
  std::function<void()> before_pull = [] {};
  int64_t pulled_probe_rows = 0;

 private:
  struct Input {
    std::vector<Batch> batches;
    std::vector<testing::Row> rows;
    // Equal for equal keys, and -1 where there is a null.
    std::vector<int> key_ids;
  };

  // The left row number, and the right one or the existence flag. -1 stands for none.
  using Answer = std::vector<std::pair<int64_t, int64_t>>;

  Answer Expected() const;

  testing::FakeTask data_;
  Schema key_schema_;
  Schema schema_;
  std::mt19937_64 random_;
  std::map<testing::Row, int> key_ids_;
  Input left_;
  Input right_;
};

}  // namespace colonnade::join
