#pragma once

#include "host/task_services.h"
#include "jni/java.h"

namespace colonnade::jni {

// What a task handle points to: the services of a dev.colonnade.engine.TaskHost.
class JavaTask final : public TaskServices, private MemoryListener, private Codecs {
 public:
  explicit JavaTask(JavaObject host);

  RootPool& memory() override { return memory_; }
  Codecs& codecs() override { return *this; }
  std::unique_ptr<SpillFile> CreateSpillFile() override;
  void RecordSpill(int64_t memory_bytes, int64_t disk_bytes) override;
  void CheckCancelled() override;

  // For batches that belong to no operator, such as those made from rows.
  MemoryPool& conversion_pool() { return conversion_pool_; }

 private:
  int64_t Acquire(int64_t bytes, Need need) override;
  void Release(int64_t bytes) noexcept override;
  void ThrowOutOfMemory(int64_t bytes, const std::string& pool_tree) override;
  size_t Compress(Codec codec, Bytes in, MutableBytes out) override;
  void Decompress(Codec codec, Bytes in, MutableBytes out) override;

  JavaObject host_;
  JavaObject listener_;
  JavaObject compressor_;
  jmethodID check_cancelled_;
  jmethodID acquire_;
  jmethodID release_;
  jmethodID compress_;
  jmethodID decompress_;
  RootPool memory_;
  MemoryPool& conversion_pool_;
};

}  // namespace colonnade::jni
