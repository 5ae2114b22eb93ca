// A run is a sequence of blocks in the order of their partitions. The writer's output is the merge
// of its runs, which copies blocks and never decodes them.
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "block/block_encoder.h"
#include "host/task_services.h"
#include "shuffle/row_buffer.h"

namespace colonnade::shuffle {

// Takes blocks in the order of their partitions.
class BlockSink {
 public:
  virtual ~BlockSink() = default;

  virtual void Write(int32_t partition, Bytes block) = 0;
};

// It is read once.
class Run {
 public:
  static constexpr int32_t kEnd = INT32_MAX;

  virtual ~Run() = default;

  // That of the next block, or kEnd.
  virtual int32_t NextPartition() = 0;

  // Hands on the block that NextPartition has found. It may use `scratch` to do so.
  virtual void MoveBlock(BlockSink& sink, block::ByteBuilder& scratch) = 0;
};

using RunPtr = std::unique_ptr<Run>;

// Within a partition, the blocks of earlier runs come first.
void Merge(std::span<const RunPtr> runs, BlockSink& sink, TaskServices& task, MemoryPool& pool);

// Sorts the buffer's rows, and encodes each block only when it is asked for.
class BufferedRun final : public Run {
 public:
  BufferedRun(RowBuffer& rows, block::BlockEncoder& encoder);

  int32_t NextPartition() override;
  void MoveBlock(BlockSink& sink, block::ByteBuilder& scratch) override;

 private:
  RowBuffer& rows_;
  block::BlockEncoder& encoder_;
  int32_t partition_ = 0;
  block::RowRange rest_{};
};

// What precedes each block of a stored run.
struct BlockLabel {
  int32_t partition;
  uint32_t bytes;
};

// Blocks in an arena, which outlives the run.
class MemoryRun final : public Run, public BlockSink {
 public:
  explicit MemoryRun(ByteArena& arena) : arena_(arena) {}

  void Write(int32_t partition, Bytes block) override;
  int32_t NextPartition() override;
  void MoveBlock(BlockSink& sink, block::ByteBuilder& scratch) override;

 private:
  ByteArena& arena_;
  // What is unread in each of the arena's chunks.
  std::deque<Bytes> stretches_;
};

// Blocks in a spill file. It holds no memory once it is finished.
class FileRun final : public Run, public BlockSink {
 public:
  FileRun(TaskServices& task, MemoryPool& pool) : file_(task.CreateSpillFile()), pending_(pool) {}

  void Write(int32_t partition, Bytes block) override;

  // Ends the writing, and returns the size of the file.
  int64_t Finish();

  int32_t NextPartition() override;
  void MoveBlock(BlockSink& sink, block::ByteBuilder& scratch) override;

 private:
  void Flush();
  void Read(MutableBytes out);

  std::unique_ptr<SpillFile> file_;
  block::ByteBuilder pending_;
  int64_t file_bytes_ = 0;
  std::unique_ptr<ByteSource> source_;
  BlockLabel next_{};
};

}  // namespace colonnade::shuffle
