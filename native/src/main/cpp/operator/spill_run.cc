#include "operator/spill_run.h"

#include "block/block_reader.h"

namespace colonnade {

SpillRun::SpillRun(Schema schema, const OperatorContext& context)
    : schema_(std::move(schema)),
      context_(context),
      encoder_(Codec::kLz4, context.task.codecs(), context.pool) {}

void SpillRun::Write(const Batch& batch) {
  COLONNADE_CHECK(!finished_, "a spill run is written before it is read");
  context_.task.CheckCancelled();
  if (!file_) file_ = context_.task.CreateSpillFile();
  int64_t disk_bytes = 0;
  for (int32_t first = 0; first < batch.row_count;) {
    block::RowRange rows{batch.columns, first, batch.row_count - first};
    rows.count = block::RowsWithin(rows, kBlockBytes);
    const Bytes block = encoder_.Encode(rows);
    file_->Write(block);
    disk_bytes += std::ssize(block);
    first += rows.count;
  }
  encoder_.ReleaseMemory();
  row_count_ += batch.row_count;
  context_.metrics.spilled_bytes += disk_bytes;
  context_.task.RecordSpill(FlatBytes(batch), disk_bytes);
}

void SpillRun::Finish() {
  if (file_ && !finished_) file_->Finish();
  finished_ = true;
}

std::unique_ptr<BatchSource> SpillRun::Read(int64_t batch_bytes) {
  Finish();
  return std::make_unique<block::BlockReader>(
      schema_, file_ ? file_->Open() : std::make_unique<block::MemorySource>(Bytes()),
      context_.task.codecs(), context_.pool, batch_bytes);
}

}  // namespace colonnade
