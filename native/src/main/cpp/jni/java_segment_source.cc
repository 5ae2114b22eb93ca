#include <array>
#include <numeric>

#include "cache/cache_scan.h"
#include "jni/java_plan_host.h"
#include "jni/java_task.h"
#include "plan/cache_input.h"

namespace colonnade::jni {
namespace {

// Over a dev.colonnade.engine.SegmentSource.
class JavaSegmentSource final : public plan::CacheInput {
 public:
  explicit JavaSegmentSource(JavaObject source)
      : source_(std::move(source)),
        next_(source_.Method("next", "()[J")),
        get_pages_(source_.Method("pages", "()[[B")),
        table_width_(source_.Call<jint>(source_.Method("tableWidth", "()I"))) {
    const auto columns = source_.Call<JavaObject>(source_.Method("columns", "()[I"));
    auto* array = static_cast<jintArray>(columns.get());
    columns_.resize(Env()->GetArrayLength(array));
    Env()->GetIntArrayRegion(array, 0, columns_.size(), columns_.data());
  }

  int table_width() const override { return table_width_; }
  const std::vector<int>& columns() const override { return columns_; }

  std::optional<cache::SegmentExtent> Next() override {
    const auto segment = source_.Call<JavaObject>(next_);
    if (!segment) return std::nullopt;
    std::array<jlong, 4> fields{};
    Env()->GetLongArrayRegion(static_cast<jlongArray>(segment.get()), 0, fields.size(),
                              fields.data());
    CheckJavaException(Env());
    const auto [address, size, directory_offset, chunk_count] = fields;
    address_ = reinterpret_cast<const uint8_t*>(address);
    pages_ = source_.Call<JavaObject>(get_pages_);
    return cache::SegmentExtent{static_cast<size_t>(size), static_cast<size_t>(directory_offset),
                                static_cast<int32_t>(chunk_count)};
  }

  Bytes Read(size_t offset, size_t size, block::ByteBuilder& copy) override {
    if (!pages_) return {address_ + offset, size};
    // The pages can't be pinned in place, since decoding may call the JVM.
    JNIEnv* env = Env();
    copy.Truncate(0);
    auto* out = reinterpret_cast<jbyte*>(copy.Extend(size));
    for (size_t at = offset; at < offset + size;) {
      const size_t run = std::min(offset + size - at, kPageBytes - at % kPageBytes);
      jobject page =
          env->GetObjectArrayElement(static_cast<jobjectArray>(pages_.get()), at / kPageBytes);
      CheckJavaException(env);
      env->GetByteArrayRegion(static_cast<jbyteArray>(page), at % kPageBytes, run,
                              out + (at - offset));
      env->DeleteLocalRef(page);
      CheckJavaException(env);
      at += run;
    }
    return copy.bytes();
  }

 private:
  // SegmentSource.PAGE_BYTES.
  static constexpr size_t kPageBytes = 128 * kKiB;

  JavaObject source_;
  jmethodID next_;
  jmethodID get_pages_;
  int table_width_;
  std::vector<int> columns_;
  const uint8_t* address_ = nullptr;
  JavaObject pages_{nullptr};
};

const InputRegistration kCache("cache",
                               [](JavaObject input) -> std::unique_ptr<plan::PlanHost::Input> {
                                 return std::make_unique<JavaSegmentSource>(std::move(input));
                               });

}  // namespace

COLONNADE_JNI(jlong, Caches, openScan)
(JNIEnv* env, jclass, jlong handle, jintArray types, jobject source) {
  return Guard(env, [&] {
    auto& task = FromHandle<JavaTask>(handle);
    const Schema schema = ToSchema(env, types);
    std::vector<int> outputs(schema.size());
    std::iota(outputs.begin(), outputs.end(), 0);
    return ToHandle<BatchSource>(std::make_unique<cache::CacheScan>(
        schema, outputs, std::make_unique<JavaSegmentSource>(JavaObject(source)),
        std::vector<std::unique_ptr<RowFilter>>(), task, task.memory().AddChild("cache scan")));
  });
}

}  // namespace colonnade::jni
