#pragma once

#include <span>
#include <vector>

#include "memory/spillable.h"
#include "scan/scan_source.h"

namespace colonnade {

// Serves the reads of a row group's columns. It may fetch their chunks beforehand in a few large
// ranges, which it drops when their memory is wanted. Only the scan's thread calls it.
class FileReader {
 public:
  FileReader(ScanSource& source, MemoryPool& pool);

  // Forgets the last row group, and fetches this one if that pays and there is room.
  void Start(const RowGroup& group);
  void Finish();

  // As ScanSource::Read.
  size_t Read(int64_t offset, MutableBytes out);

  ScanSource& source() const { return source_; }

  // How much a column should read at once.
  int64_t window_bytes() const { return window_bytes_; }

  // Whether to read a window even where only a page header is sure to be wanted.
  bool is_remote() const { return is_remote_; }

 private:
  struct Range {
    int64_t offset;
    int64_t size;
    Buffer bytes;
  };

  static std::vector<Range> CoalescedRanges(std::span<const ColumnChunk> chunks);

  ScanSource& source_;
  MemoryPool& pool_;
  int64_t window_bytes_ = 0;
  bool is_remote_ = false;
  std::vector<Range> fetched_;
  Spillable spillable_;
};

// The part of a column chunk that was read last. It moves along the chunk, so that a chunk of any
// size takes about a page of memory.
class ChunkWindow {
 public:
  ChunkWindow(FileReader& file, const ColumnChunk& chunk, MemoryPool& pool);

  // The bytes from `offset` on: at least `size` of them, unless the file ends first. They are valid
  // until the next call. With `read_ahead`, the caller expects to want what follows them too.
  Bytes Fetch(int64_t offset, int64_t size, bool read_ahead);

 private:
  FileReader& file_;
  MemoryPool& pool_;
  int64_t chunk_end_;
  Buffer buffer_;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

}  // namespace colonnade
