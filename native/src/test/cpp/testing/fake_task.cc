#include "testing/fake_task.h"

#include <gtest/gtest.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include <algorithm>
#include <vector>

#include "common/error.h"

namespace colonnade::testing {
namespace {

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(Bytes bytes) : rest_(bytes) {}

  size_t Read(MutableBytes out) override {
    const size_t count = std::min(out.size(), rest_.size());
    std::copy_n(rest_.begin(), count, out.begin());
    rest_ = rest_.subspan(count);
    return count;
  }

 private:
  Bytes rest_;
};

class MemorySpillFile : public SpillFile {
 public:
  explicit MemorySpillFile(FakeTask& task) : task_(task) { ++task_.live_spill_files; }
  ~MemorySpillFile() override { --task_.live_spill_files; }

  void Write(Bytes bytes) override {
    EXPECT_FALSE(finished_);
    task_.free_disk_bytes -= std::ssize(bytes);
    if (task_.free_disk_bytes < 0) throw DiskFull("disk full");
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  void Finish() override { finished_ = true; }

  std::unique_ptr<ByteSource> Open() override {
    EXPECT_TRUE(finished_);
    return std::make_unique<MemorySource>(bytes_);
  }

 private:
  FakeTask& task_;
  std::vector<uint8_t> bytes_;
  bool finished_ = false;
};

}  // namespace

int64_t FakeListener::Acquire(int64_t bytes, Need need) {
  if (need == Need::kOptional && optional_requests++ == refused_request) return 0;
  const int64_t limit = limit_bytes + (need == Need::kEssential ? borrowable_bytes : 0);
  const int64_t grant = std::clamp<int64_t>(limit - granted_bytes, 0, bytes);
  granted_bytes += grant;
  peak_granted_bytes = std::max(peak_granted_bytes, granted_bytes);
  return grant;
}

void FakeListener::ThrowOutOfMemory(int64_t, const std::string& pool_tree) {
  throw OutOfMemory(pool_tree);
}

FakeTask::~FakeTask() {
  memory_.ReleaseUnused();
  EXPECT_EQ(listener.granted_bytes, 0) << memory_.Describe();
  EXPECT_EQ(live_spill_files, 0);
}

std::unique_ptr<SpillFile> FakeTask::CreateSpillFile() {
  return std::make_unique<MemorySpillFile>(*this);
}

void FakeTask::CheckCancelled() {
  if (cancelled) throw Cancelled("cancelled");
}

size_t FakeTask::Compress(Codec codec, Bytes in, MutableBytes out) {
  const auto* from = reinterpret_cast<const char*>(in.data());
  auto* to = reinterpret_cast<char*>(out.data());
  if (codec == Codec::kLz4) return LZ4_compress_default(from, to, in.size(), out.size());
  if (codec == Codec::kZstd) return ZSTD_compress(to, out.size(), from, in.size(), 1);
  size_t size = out.size();
  EXPECT_EQ(snappy_compress(from, in.size(), to, &size), SNAPPY_OK);
  return size;
}

void FakeTask::Decompress(Codec codec, Bytes in, MutableBytes out) {
  const auto* from = reinterpret_cast<const char*>(in.data());
  auto* to = reinterpret_cast<char*>(out.data());
  size_t size = out.size();
  if (codec == Codec::kLz4) {
    size = LZ4_decompress_safe(from, to, in.size(), out.size());
  } else if (codec == Codec::kZstd) {
    size = ZSTD_decompress(to, out.size(), from, in.size());
  } else if (snappy_uncompress(from, in.size(), to, &size) != SNAPPY_OK) {
    size = SIZE_MAX;
  }
  COLONNADE_CHECK_DATA(size == out.size(), "compressed bytes are damaged");
}

}  // namespace colonnade::testing
