#pragma once

#include "jni/java.h"
#include "scan/scan_source.h"

namespace colonnade::jni {

// A dev.colonnade.engine.ScanSource, whose files its Java owner closes.
class JavaScanSource final : public ScanSource {
 public:
  explicit JavaScanSource(JavaObject source);

  std::optional<ScanUnit> Next() override;
  size_t Read(int64_t offset, MutableBytes out) override;
  void ThrowDamaged(const char* problem) override;

 private:
  JavaObject source_;
  jmethodID next_;
  jmethodID read_;
};

}  // namespace colonnade::jni
