#include "common/error.h"
#include "jni/java_task.h"
#include "operator/window/row_span.h"
#include "vector/unsafe_column.h"
#include "vector/unsafe_rows.h"

namespace colonnade::jni {

COLONNADE_JNI(jlong, Batches, next)(JNIEnv* env, jclass, jlong source) {
  return Guard(env, [&] {
    std::optional<Batch> batch = FromHandle<BatchSource>(source).Next();
    return batch ? ToHandle(std::make_unique<Batch>(std::move(*batch))) : 0;
  });
}

COLONNADE_JNI(void, Batches, closeSource)(JNIEnv*, jclass, jlong source) {
  DeleteHandle<BatchSource>(source);
}

COLONNADE_JNI(jint, Batches, rowCount)(JNIEnv*, jclass, jlong batch) {
  return FromHandle<Batch>(batch).row_count;
}

COLONNADE_JNI(void, Batches, close)(JNIEnv*, jclass, jlong batch) { DeleteHandle<Batch>(batch); }

COLONNADE_JNI(jlong, Batches, fromRows)
(JNIEnv* env, jclass, jlong task, jintArray types, jbyteArray bytes, jintArray offsets,
 jint row_count) {
  return Guard(env, [&] {
    COLONNADE_CHECK(row_count > 0 && row_count <= kMaxBatchRows, "a batch has 1 to 4096 rows");
    MemoryPool& pool = FromHandle<JavaTask>(task).conversion_pool();
    UnsafeRows rows{.offsets = pool.AllocateValues<jint>(row_count + 1), .row_count = row_count};
    env->GetIntArrayRegion(offsets, 0, row_count + 1, rows.offsets.as<jint>());
    CheckJavaException(env);
    rows.bytes = pool.Allocate(rows.offsets.as<jint>()[row_count]);
    env->GetByteArrayRegion(bytes, 0, rows.bytes.size(), rows.bytes.as<jbyte>());
    CheckJavaException(env);
    return ToHandle(std::make_unique<Batch>(FromUnsafeRows(ToSchema(env, types), rows, pool)));
  });
}

COLONNADE_JNI(jint, Batches, toRows)
(JNIEnv* env, jclass, jlong task, jintArray types, jlong batch, jint first_row, jbyteArray bytes,
 jintArray offsets) {
  return Guard(env, [&]() -> jint {
    const jint capacity = env->GetArrayLength(bytes);
    const UnsafeRows rows = ToUnsafeRows(ToSchema(env, types), FromHandle<Batch>(batch), first_row,
                                         capacity, FromHandle<JavaTask>(task).conversion_pool());
    const jint size = rows.bytes.size();
    if (size > capacity) return -size;
    env->SetByteArrayRegion(bytes, 0, size, rows.bytes.as<jbyte>());
    env->SetIntArrayRegion(offsets, 0, rows.row_count + 1, rows.offsets.as<jint>());
    CheckJavaException(env);
    return rows.row_count;
  });
}

COLONNADE_JNI(jlong, Batches, withoutColumns)(JNIEnv* env, jclass, jint row_count) {
  return Guard(env, [&] {
    COLONNADE_CHECK(row_count > 0 && row_count <= kMaxBatchRows, "a batch has 1 to 4096 rows");
    return ToHandle(std::make_unique<Batch>(Batch{.row_count = row_count}));
  });
}

COLONNADE_JNI(void, Batches, addColumn)
(JNIEnv* env, jclass, jlong task, jlong handle, jint type, jlongArray slots, jlongArray null_bits,
 jbyteArray bytes, jint byte_count) {
  Guard(env, [&] {
    MemoryPool& pool = FromHandle<JavaTask>(task).conversion_pool();
    auto& batch = FromHandle<Batch>(handle);
    const int32_t words = bits::WordCount(batch.row_count);
    const UnsafeColumn column{.slots = pool.AllocateValues<jlong>(batch.row_count),
                              .null_bits = pool.Allocate(words * sizeof(jlong)),
                              .bytes = pool.Allocate(byte_count),
                              .row_count = batch.row_count};
    env->GetLongArrayRegion(slots, 0, batch.row_count, column.slots.as<jlong>());
    CheckJavaException(env);
    env->GetLongArrayRegion(null_bits, 0, words, column.null_bits.as<jlong>());
    CheckJavaException(env);
    env->GetByteArrayRegion(bytes, 0, byte_count, column.bytes.as<jbyte>());
    CheckJavaException(env);
    batch.columns.push_back(FromUnsafeColumn(ToType(type), column, pool));
  });
}

COLONNADE_JNI(jint, Batches, locate)
(JNIEnv* env, jclass, jlong handle, jlongArray values, jlongArray validity, jlongArray dictionaries,
 jintArray widths) {
  return Guard(env, [&] {
    const auto& batch = FromHandle<Batch>(handle);
    for (jsize index = 0; index < std::ssize(batch.columns); ++index) {
      const auto put = [&](jlongArray addresses, const Buffer& buffer) {
        const auto address = reinterpret_cast<jlong>(buffer.data());
        env->SetLongArrayRegion(addresses, index, 1, &address);
        CheckJavaException(env);
      };
      const Vector& column = batch.columns[index];
      put(values, column.values);
      put(validity, column.validity);
      put(dictionaries, column.dictionary ? column.dictionary->values : Buffer());
      const jint width = WidthInBytes(column.physical);
      env->SetIntArrayRegion(widths, index, 1, &width);
      CheckJavaException(env);
    }
    return batch.row_count;
  });
}

COLONNADE_JNI(jlong, Batches, slice)
(JNIEnv* env, jclass, jlong task, jlong batch, jint first_row, jint row_count) {
  return Guard(env, [&] {
    const RowSpan rows{FromHandle<Batch>(batch), first_row, row_count};
    return ToHandle(
        std::make_unique<Batch>(rows.ToBatch(FromHandle<JavaTask>(task).conversion_pool())));
  });
}

}  // namespace colonnade::jni
