#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vector/batch.h"

namespace colonnade::shuffle {

// Chooses each row's partition, as Spark would. One thread at a time.
class Partitioner {
 public:
  virtual ~Partitioner() = default;

  // `partitions` has room for the rows rounded up to 64.
  virtual void Assign(const Batch& batch, int32_t* partitions) = 0;
};

using PartitionerPtr = std::unique_ptr<Partitioner>;

// Spark's HashPartitioning of the `keys` columns.
PartitionerPtr MakeHashPartitioner(Schema schema, std::vector<int> keys, int32_t partition_count);

// Takes partitions from an int column, and checks them.
PartitionerPtr MakeColumnPartitioner(int column, int32_t partition_count);

// Deals the rows in turn. With one partition, this is single partitioning too.
PartitionerPtr MakeRoundRobinPartitioner(int32_t first_partition, int32_t partition_count);

struct RangeKey {
  int column;
  bool descending;
  bool nulls_first;
};

// A row's partition is the number of bounds that sort before it. `bounds` are sorted, have a column
// for each key, and are shared for as long as the partitioner lives.
PartitionerPtr MakeRangePartitioner(const Schema& schema, std::span<const RangeKey> keys,
                                    std::vector<Batch> bounds, MemoryPool& pool);

}  // namespace colonnade::shuffle
