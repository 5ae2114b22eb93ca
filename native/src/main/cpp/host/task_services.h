#pragma once

#include <memory>

#include "host/byte_stream.h"
#include "host/codecs.h"
#include "memory/root_pool.h"

namespace colonnade {

// A temporary file, written once and then read any number of times. Destroying it deletes it.
class SpillFile : public ByteSink {
 public:
  // Ends the writing, and lets go of what the open file holds.
  virtual void Finish() = 0;

  // Reads a finished file from its start. The source must not outlive the file.
  virtual std::unique_ptr<ByteSource> Open() = 0;
};

// What the engine needs from the task that runs it. It outlives all of the task's operators and
// batches, and any thread may call it.
class TaskServices {
 public:
  virtual ~TaskServices() = default;

  virtual RootPool& memory() = 0;
  virtual Codecs& codecs() = 0;

  virtual std::unique_ptr<SpillFile> CreateSpillFile() = 0;

  // Adds to the task's spill metrics.
  virtual void RecordSpill(int64_t memory_bytes, int64_t disk_bytes) = 0;

  // Throws if the task was killed. Cheap enough for once a batch, which every long loop owes it.
  virtual void CheckCancelled() = 0;
};

}  // namespace colonnade
