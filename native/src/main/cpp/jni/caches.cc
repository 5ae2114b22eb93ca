#include <array>

#include "cache/segment_memory.h"
#include "cache/segment_reader.h"
#include "cache/segment_writer.h"
#include "jni/java_task.h"

namespace colonnade::jni {
namespace {

using cache::SegmentReader;
using cache::SegmentWriter;

// Copies ranges out of byte arrays. They can't be pinned, since decoding may call the JVM.
class PagedBytes final : public cache::SegmentBytes {
 public:
  PagedBytes(JNIEnv* env, jobjectArray pages, size_t size, MemoryPool& pool)
      : SegmentBytes(size), env_(env), pages_(pages), copy_(pool) {}

 private:
  // Caches.PAGE_BYTES.
  static constexpr size_t kPageBytes = 128 * kKiB;

  Bytes ReadWithinBounds(size_t offset, size_t size) override {
    copy_.Truncate(0);
    auto* out = reinterpret_cast<jbyte*>(copy_.Extend(size));
    for (size_t at = offset; at < offset + size;) {
      const size_t run = std::min(offset + size - at, kPageBytes - at % kPageBytes);
      auto* page = static_cast<jbyteArray>(env_->GetObjectArrayElement(pages_, at / kPageBytes));
      CheckJavaException(env_);
      env_->GetByteArrayRegion(page, at % kPageBytes, run, out + (at - offset));
      env_->DeleteLocalRef(page);
      CheckJavaException(env_);
      at += run;
    }
    return copy_.bytes();
  }

  JNIEnv* env_;
  jobjectArray pages_;
  block::ByteBuilder copy_;
};

jlong Decode(jlong reader, cache::SegmentBytes& segment, jint directory_offset, jint chunk) {
  return ToHandle(std::make_unique<Batch>(
      FromHandle<SegmentReader>(reader).Decode(segment, directory_offset, chunk)));
}

}  // namespace

COLONNADE_JNI(jlong, Caches, openWriter)(JNIEnv* env, jclass, jlong task, jintArray types) {
  return Guard(env, [&] {
    return ToHandle(
        std::make_unique<SegmentWriter>(ToSchema(env, types), FromHandle<JavaTask>(task)));
  });
}

COLONNADE_JNI(void, Caches, closeWriter)(JNIEnv*, jclass, jlong writer) {
  DeleteHandle<SegmentWriter>(writer);
}

COLONNADE_JNI(jboolean, Caches, append)
(JNIEnv* env, jclass, jlong handle, jlong batch, jint max_rows, jint max_bytes) {
  return Guard(env, [&] {
    auto& writer = FromHandle<SegmentWriter>(handle);
    writer.Append(FromHandle<Batch>(batch));
    return writer.row_count() >= max_rows || writer.encoded_bytes() >= max_bytes;
  });
}

COLONNADE_JNI(jlongArray, Caches, finishSegment)(JNIEnv* env, jclass, jlong writer) {
  return Guard(env, [&] {
    const cache::EncodedSegment segment = FromHandle<SegmentWriter>(writer).Finish();
    const auto fields = std::to_array<jlong>({reinterpret_cast<jlong>(segment.bytes.data()),
                                              std::ssize(segment.bytes), segment.row_count,
                                              segment.chunk_count, segment.directory_offset,
                                              segment.statistics_offset, segment.plain_bytes});
    jlongArray result = env->NewLongArray(fields.size());
    CheckJavaException(env);
    env->SetLongArrayRegion(result, 0, fields.size(), fields.data());
    return result;
  });
}

COLONNADE_JNI(jlong, Caches, openReader)
(JNIEnv* env, jclass, jlong task, jintArray types, jintArray columns) {
  return Guard(env, [&] {
    std::vector<int> wanted(env->GetArrayLength(columns));
    env->GetIntArrayRegion(columns, 0, wanted.size(), wanted.data());
    return ToHandle(std::make_unique<SegmentReader>(ToSchema(env, types), std::move(wanted),
                                                    FromHandle<JavaTask>(task)));
  });
}

COLONNADE_JNI(void, Caches, closeReader)(JNIEnv*, jclass, jlong reader) {
  DeleteHandle<SegmentReader>(reader);
}

COLONNADE_JNI(jlong, Caches, decodeInPlace)
(JNIEnv* env, jclass, jlong reader, jlong address, jint size, jint directory_offset, jint chunk) {
  return Guard(env, [&] {
    cache::InPlaceBytes segment(Bytes(reinterpret_cast<const uint8_t*>(address), size));
    return Decode(reader, segment, directory_offset, chunk);
  });
}

COLONNADE_JNI(jlong, Caches, decodePages)
(JNIEnv* env, jclass, jlong reader, jobjectArray pages, jint size, jint directory_offset,
 jint chunk) {
  return Guard(env, [&] {
    PagedBytes segment(env, pages, size, FromHandle<SegmentReader>(reader).pool());
    return Decode(reader, segment, directory_offset, chunk);
  });
}

COLONNADE_JNI(jlong, Caches, allocate)(JNIEnv* env, jclass, jint size) {
  return Guard(env, [&] { return reinterpret_cast<jlong>(cache::AllocateSegment(size)); });
}

COLONNADE_JNI(void, Caches, free)(JNIEnv*, jclass, jlong address, jint size) {
  cache::FreeSegment(reinterpret_cast<void*>(address), size);
}

}  // namespace colonnade::jni
