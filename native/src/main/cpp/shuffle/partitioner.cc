#include "shuffle/partitioner.h"

#include "common/error.h"
#include "simd/murmur3.h"
#include "vector/spark_hash.h"

namespace colonnade::shuffle {
namespace {

class HashPartitioner final : public Partitioner {
 public:
  HashPartitioner(Schema schema, std::vector<int> keys, int32_t partition_count)
      : schema_(std::move(schema)), keys_(std::move(keys)), partition_count_(partition_count) {}

  void Assign(const Batch& batch, int32_t* partitions) override {
    SparkHash(schema_, batch, keys_, partitions);
    simd::PositiveModulo(partitions, batch.row_count, partition_count_);
  }

 private:
  Schema schema_;
  std::vector<int> keys_;
  int32_t partition_count_;
};

class ColumnPartitioner final : public Partitioner {
 public:
  ColumnPartitioner(int column, int32_t partition_count)
      : column_(column), partition_count_(partition_count) {}

  void Assign(const Batch& batch, int32_t* partitions) override {
    const Vector& given = batch.columns[column_];
    COLONNADE_CHECK(given.physical == Physical::kInt32, "partitions are ints");
    for (int32_t row = 0; row < batch.row_count; ++row) {
      // Spark reads the zero that lies under a null in an UnsafeRow.
      partitions[row] = given.IsNull(row) ? 0 : given.data<int32_t>()[row];
      COLONNADE_CHECK(partitions[row] >= 0 && partitions[row] < partition_count_,
                      "a row's partition exists");
    }
  }

 private:
  int column_;
  int32_t partition_count_;
};

class RoundRobinPartitioner final : public Partitioner {
 public:
  RoundRobinPartitioner(int32_t first_partition, int32_t partition_count)
      : next_(first_partition % partition_count), partition_count_(partition_count) {}

  void Assign(const Batch& batch, int32_t* partitions) override {
    int32_t next = next_;
    for (int32_t row = 0; row < batch.row_count; ++row) {
      partitions[row] = next;
      next = next + 1 == partition_count_ ? 0 : next + 1;
    }
    next_ = next;
  }

 private:
  int32_t next_;
  int32_t partition_count_;
};

}  // namespace

PartitionerPtr MakeHashPartitioner(Schema schema, std::vector<int> keys, int32_t partition_count) {
  return std::make_unique<HashPartitioner>(std::move(schema), std::move(keys), partition_count);
}

PartitionerPtr MakeColumnPartitioner(int column, int32_t partition_count) {
  return std::make_unique<ColumnPartitioner>(column, partition_count);
}

PartitionerPtr MakeRoundRobinPartitioner(int32_t first_partition, int32_t partition_count) {
  return std::make_unique<RoundRobinPartitioner>(first_partition, partition_count);
}

}  // namespace colonnade::shuffle
