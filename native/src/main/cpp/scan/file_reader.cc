#include "scan/file_reader.h"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace colonnade {
namespace {

// Small enough that what was read is still in the L2 cache when it is decompressed.
constexpr int64_t kLocalWindowBytes = 64 * kKiB;

// Shared by the columns of a remote row group that can't be held whole.
constexpr int64_t kRemoteWindowsBytes = 4 * kMiB;

// Below this, a local row group's cost is the number of reads too.
constexpr int64_t kMaxFetchedLocalBytes = 256 * kKiB;

// Spark's default row group is half of this.
constexpr int64_t kMaxFetchedRemoteBytes = 256 * kMiB;

// Reading this much that nobody wants is quicker than another request.
constexpr int64_t kMaxGapBytes = 256 * kKiB;

// Reads end at a multiple of this, because the host verifies checksums over whole aligned runs.
constexpr int64_t kReadAlignment = 512;

}  // namespace

FileReader::FileReader(ScanSource& source, MemoryPool& pool)
    : source_(source), pool_(pool), spillable_(pool, [this] { fetched_.clear(); }) {}

std::vector<FileReader::Range> FileReader::CoalescedRanges(std::span<const ColumnChunk> chunks) {
  std::vector<ColumnChunk> sorted(chunks.begin(), chunks.end());
  std::ranges::sort(sorted, {}, &ColumnChunk::offset);
  std::vector<Range> ranges;
  for (const ColumnChunk& chunk : sorted) {
    if (ranges.empty() || chunk.offset > ranges.back().offset + ranges.back().size + kMaxGapBytes)
      ranges.push_back({chunk.offset, 0});
    Range& last = ranges.back();
    last.size = std::max(last.size, chunk.offset + chunk.compressed_bytes - last.offset);
  }
  return ranges;
}

void FileReader::Start(const RowGroup& group) {
  Finish();
  is_remote_ = group.is_remote;
  std::vector<Range> ranges = CoalescedRanges(group.chunks);
  int64_t total_bytes = 0;
  for (const Range& range : ranges) total_bytes += range.size;
  const bool fetch =
      total_bytes <= kMaxFetchedLocalBytes ||
      (is_remote_ && total_bytes <= kMaxFetchedRemoteBytes && pool_.TryReserve(total_bytes));
  window_bytes_ = kLocalWindowBytes;
  if (!fetch) {
    if (is_remote_)
      window_bytes_ = std::max(window_bytes_, kRemoteWindowsBytes / std::ssize(group.chunks));
    return;
  }
  for (Range& range : ranges) {
    range.bytes = pool_.Allocate(range.size);
    range.size = source_.Read(range.offset, range.bytes.bytes());
  }
  const std::lock_guard lock(spillable_);
  fetched_ = std::move(ranges);
}

void FileReader::Finish() {
  const std::lock_guard lock(spillable_);
  fetched_.clear();
}

size_t FileReader::Read(int64_t offset, MutableBytes out) {
  {
    const std::lock_guard lock(spillable_);
    for (const Range& range : fetched_) {
      if (offset < range.offset || offset + std::ssize(out) > range.offset + range.size) continue;
      std::memcpy(out.data(), range.bytes.data() + (offset - range.offset), out.size());
      return out.size();
    }
  }
  return source_.Read(offset, out);
}

ChunkWindow::ChunkWindow(FileReader& file, const ColumnChunk& chunk, MemoryPool& pool)
    : file_(file), pool_(pool), chunk_end_(chunk.offset + chunk.compressed_bytes) {}

Bytes ChunkWindow::Fetch(int64_t offset, int64_t size, bool read_ahead) {
  if (offset < begin_ || offset + size > end_) {
    const int64_t kept = offset >= begin_ && offset < end_ ? end_ - offset : 0;
    // Even a large page is read with some more, which likely holds the next header.
    const int64_t wanted = read_ahead || file_.is_remote()
                               ? std::max(size + kReadAlignment, file_.window_bytes())
                               : size;
    const int64_t end =
        std::max(offset + size, std::min(RoundUp(offset + wanted, kReadAlignment), chunk_end_));
    const Buffer old = buffer_;
    if (static_cast<int64_t>(buffer_.size()) < end - offset)
      buffer_ = pool_.Allocate(RoundUp(end - offset, 4 * kKiB));
    if (kept > 0) std::memmove(buffer_.data(), old.data() + (offset - begin_), kept);
    begin_ = offset;
    end_ = offset + kept;
    end_ += file_.Read(end_, buffer_.bytes().subspan(kept, end - end_));
  }
  return buffer_.bytes().subspan(offset - begin_, end_ - offset);
}

}  // namespace colonnade
