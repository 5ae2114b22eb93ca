#include "block/block_encoder.h"
#include "block/block_reader.h"
#include "jni/java_streams.h"
#include "jni/java_task.h"

namespace colonnade::jni {

COLONNADE_JNI(jbyteArray, BlockFormat, encode)
(JNIEnv* env, jclass, jlong task_handle, jlong batch, jint codec) {
  return Guard(env, [&] {
    auto& task = FromHandle<JavaTask>(task_handle);
    block::BlockEncoder encoder(static_cast<Codec>(codec), task.codecs(), task.conversion_pool());
    const Bytes blocks = encoder.Encode(FromHandle<Batch>(batch));
    COLONNADE_CHECK(blocks.size() <= INT32_MAX, "an encoded batch is under 2 GiB");
    jbyteArray array = env->NewByteArray(blocks.size());
    CheckJavaException(env);
    env->SetByteArrayRegion(array, 0, blocks.size(), reinterpret_cast<const jbyte*>(blocks.data()));
    return array;
  });
}

COLONNADE_JNI(jlong, BlockFormat, openReader)
(JNIEnv* env, jclass, jlong task_handle, jintArray types, jobject blocks) {
  return Guard(env, [&] {
    auto& task = FromHandle<JavaTask>(task_handle);
    return ToHandle<BatchSource>(std::make_unique<block::BlockReader>(
        ToSchema(env, types), std::make_unique<ChannelSource>(JavaObject(blocks)), task.codecs(),
        task.conversion_pool()));
  });
}

}  // namespace colonnade::jni
