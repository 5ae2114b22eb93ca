#include <vector>

#include "common/error.h"
#include "jni/java.h"
#include "simd/crc32.h"

namespace colonnade::jni {

COLONNADE_JNI(jboolean, Checksums, crc32OfChunks)
(JNIEnv* env, jclass, jobject buffer, jint offset, jint chunk_bytes, jintArray out) {
  return Guard(env, [&]() -> jboolean {
    std::vector<uint32_t> sums(env->GetArrayLength(out));
    COLONNADE_CHECK(offset >= 0 && offset + std::ssize(sums) * chunk_bytes <=
                                       env->GetDirectBufferCapacity(buffer),
                    "chunks lie in a direct buffer");
    if (!simd::Crc32OfChunks(
            static_cast<const uint8_t*>(env->GetDirectBufferAddress(buffer)) + offset, chunk_bytes,
            sums))
      return false;
    env->SetIntArrayRegion(out, 0, sums.size(), reinterpret_cast<const jint*>(sums.data()));
    return true;
  });
}

}  // namespace colonnade::jni
