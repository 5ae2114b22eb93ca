#pragma once

#include <cstdint>
#include <stdexcept>

#include "host/task_services.h"
#include "operator/operator.h"

namespace colonnade::testing {

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Cancelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DiskFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A ledger with a limit, which fails on demand.
class FakeListener : public MemoryListener {
 public:
  int64_t Acquire(int64_t bytes, Need need) override;
  void Release(int64_t bytes) noexcept override { granted_bytes -= bytes; }
  void ThrowOutOfMemory(int64_t bytes, const std::string& pool_tree) override;

  int64_t limit_bytes = INT64_MAX / 2;
  // What essential requests may take beyond the limit.
  int64_t borrowable_bytes = 0;
  // The optional request with this number, counted from 0, is refused.
  int64_t refused_request = -1;

  int64_t optional_requests = 0;
  int64_t granted_bytes = 0;
  int64_t peak_granted_bytes = 0;
};

// Real codecs, and spill files in memory. Its destructor fails the test unless every byte and file
// has been given back.
class FakeTask : public TaskServices, private Codecs {
 public:
  ~FakeTask() override;

  RootPool& memory() override { return memory_; }
  Codecs& codecs() override { return *this; }
  std::unique_ptr<SpillFile> CreateSpillFile() override;
  void RecordSpill(int64_t, int64_t disk_bytes) override { spilled_bytes += disk_bytes; }
  void CheckCancelled() override;

  // For a test's own vectors.
  MemoryPool& pool() { return pool_; }

  OperatorContext NewOperatorContext() { return {*this, memory_.AddChild("operator"), metrics}; }

  FakeListener listener;
  OperatorMetrics metrics;
  bool cancelled = false;
  int64_t free_disk_bytes = INT64_MAX;
  int64_t spilled_bytes = 0;
  int live_spill_files = 0;

 private:
  size_t Compress(Codec codec, Bytes in, MutableBytes out) override;
  void Decompress(Codec codec, Bytes in, MutableBytes out) override;

  RootPool memory_{listener};
  MemoryPool& pool_ = memory_.AddChild("test");
};

}  // namespace colonnade::testing
