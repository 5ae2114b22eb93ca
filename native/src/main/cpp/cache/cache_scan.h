#pragma once

#include <memory>
#include <vector>

#include "cache/segment_source.h"
#include "operator/operator.h"
#include "scan/scan_filters.h"

namespace colonnade::cache {

// Reads some columns of a cached partition, and touches no byte of the others. In each chunk it
// decodes the columns of its filters first, and the rest only for rows that pass. Its batches don't
// point into segments, so they may outlive an eviction.
class CacheScan final : public Operator {
 public:
  // `schema` is that of the source's `columns`, and `outputs` are positions in it.
  CacheScan(Schema schema, std::vector<int> outputs, std::unique_ptr<SegmentSource> source,
            std::vector<std::unique_ptr<RowFilter>> filters, TaskServices& task, MemoryPool& pool);

  std::optional<Batch> Next() override;
  void OfferKeyFilter(int column, std::shared_ptr<const KeyFilter> filter) override;

 private:
  std::optional<Batch> ScanChunk(int32_t chunk);

  // Valid until the next call.
  Bytes Read(size_t offset, size_t size);

  Schema schema_;
  std::vector<int> outputs_;
  std::unique_ptr<SegmentSource> source_;
  ScanFilters filters_;
  TaskServices& task_;
  MemoryPool& pool_;
  block::ByteBuilder copy_;
  SegmentExtent segment_{};
  int32_t next_chunk_ = 0;
  // One chunk's row count, the offset of each column, and that of its end.
  std::vector<uint32_t> entry_;
};

}  // namespace colonnade::cache
