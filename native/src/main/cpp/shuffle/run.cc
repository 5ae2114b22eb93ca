#include "shuffle/run.h"

namespace colonnade::shuffle {
namespace {

// What a block's rows take when flat, so that it is encoded and decoded within the L2 cache.
constexpr int64_t kMaxBlockBytes = 256 * kKiB;

constexpr size_t kFileWriteBytes = 64 * kKiB;

void PutLabelled(int32_t partition, Bytes block, uint8_t* out) {
  StoreUnaligned(out, BlockLabel{partition, static_cast<uint32_t>(block.size())});
  std::copy_n(block.data(), block.size(), out + sizeof(BlockLabel));
}

}  // namespace

void Merge(std::span<const RunPtr> runs, BlockSink& sink, TaskServices& task, MemoryPool& pool) {
  constexpr int kBlocksPerCancellationCheck = 16;
  block::ByteBuilder scratch(pool);
  int64_t block_count = 0;
  for (int32_t partition = 0; partition != Run::kEnd;) {
    int32_t following = Run::kEnd;
    for (const RunPtr& run : runs) {
      while (run->NextPartition() == partition) {
        if (block_count++ % kBlocksPerCancellationCheck == 0) task.CheckCancelled();
        run->MoveBlock(sink, scratch);
      }
      following = std::min(following, run->NextPartition());
    }
    partition = following;
  }
}

BufferedRun::BufferedRun(RowBuffer& rows, block::BlockEncoder& encoder)
    : rows_(rows), encoder_(encoder) {
  rows.SortByPartition();
  rest_ = rows.RowsOf(0);
}

int32_t BufferedRun::NextPartition() {
  while (rest_.count == 0 && partition_ + 1 < rows_.partition_count())
    rest_ = rows_.RowsOf(++partition_);
  return rest_.count == 0 ? kEnd : partition_;
}

void BufferedRun::MoveBlock(BlockSink& sink, block::ByteBuilder&) {
  const int32_t count = block::RowsWithin(rest_, kMaxBlockBytes);
  sink.Write(partition_, encoder_.Encode({rest_.columns, rest_.first, count}));
  rest_.first += count;
  rest_.count -= count;
}

void MemoryRun::Write(int32_t partition, Bytes block) {
  const size_t bytes = sizeof(BlockLabel) + block.size();
  uint8_t* out = arena_.Allocate(bytes);
  PutLabelled(partition, block, out);
  if (stretches_.empty() || std::to_address(stretches_.back().end()) != out)
    stretches_.emplace_back(out, size_t{0});
  stretches_.back() = {stretches_.back().data(), stretches_.back().size() + bytes};
}

int32_t MemoryRun::NextPartition() {
  return stretches_.empty() ? kEnd : LoadUnaligned<BlockLabel>(stretches_.front().data()).partition;
}

void MemoryRun::MoveBlock(BlockSink& sink, block::ByteBuilder&) {
  Bytes& stretch = stretches_.front();
  const auto label = LoadUnaligned<BlockLabel>(stretch.data());
  sink.Write(label.partition, stretch.subspan(sizeof(label), label.bytes));
  stretch = stretch.subspan(sizeof(label) + label.bytes);
  if (stretch.empty()) stretches_.pop_front();
}

void FileRun::Write(int32_t partition, Bytes block) {
  PutLabelled(partition, block, pending_.Extend(sizeof(BlockLabel) + block.size()));
  if (pending_.size() >= kFileWriteBytes) Flush();
}

void FileRun::Flush() {
  file_->Write(pending_.bytes());
  file_bytes_ += pending_.size();
  pending_.Truncate(0);
}

int64_t FileRun::Finish() {
  PutLabelled(kEnd, {}, pending_.Extend(sizeof(BlockLabel)));
  Flush();
  pending_.ReleaseMemory();
  file_->Finish();
  return file_bytes_;
}

int32_t FileRun::NextPartition() {
  if (!source_) {
    source_ = file_->Open();
    Read({reinterpret_cast<uint8_t*>(&next_), sizeof(next_)});
  }
  return next_.partition;
}

void FileRun::MoveBlock(BlockSink& sink, block::ByteBuilder& scratch) {
  COLONNADE_CHECK_DATA(next_.bytes < file_bytes_, "a shuffle's spill file is damaged");
  scratch.Truncate(0);
  scratch.Extend(next_.bytes + sizeof(BlockLabel));
  Read(scratch.bytes());
  sink.Write(next_.partition, scratch.bytes().first(next_.bytes));
  const auto following = LoadUnaligned<BlockLabel>(scratch.bytes().data() + next_.bytes);
  COLONNADE_CHECK_DATA(following.partition >= next_.partition, "a shuffle's spill file is damaged");
  next_ = following;
}

void FileRun::Read(MutableBytes out) {
  COLONNADE_CHECK_DATA(source_->Read(out) == out.size(), "a shuffle's spill file is cut short");
}

}  // namespace colonnade::shuffle
