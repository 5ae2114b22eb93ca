#include "vector/arrow_export.h"

#include "expr/nested_parts.h"
#include "jni/java_task.h"
#include "operator/window/row_span.h"

namespace colonnade::jni {

COLONNADE_JNI(jint, ArrowExport, rowsWithin)
(JNIEnv* env, jclass, jlong batch, jint first_row, jint row_count, jlong max_bytes) {
  return Guard(env, [&]() -> jint {
    const RowSpan rows{FromHandle<Batch>(batch), first_row, row_count};
    int64_t count = row_count;
    for (int column = 0; column < std::ssize(rows.batch.columns); ++column) {
      if (rows.batch.columns[column].physical == Physical::kString)
        count = rows.RowsWithin(column, count, max_bytes);
    }
    return count;
  });
}

COLONNADE_JNI(jlong, ArrowExport, stringBytes)(JNIEnv*, jclass, jlong batch, jint column) {
  return ArrowStringBytes(FromHandle<Batch>(batch).columns[column]);
}

COLONNADE_JNI(void, ArrowExport, copy)
(JNIEnv* env, jclass, jint type, jlong batch, jint column, jlong validity, jlong offsets,
 jlong values, jint first_row, jboolean has_64_bit_offsets) {
  Guard(env, [&] {
    ExportToArrow(ToType(type), FromHandle<Batch>(batch).columns[column],
                  {reinterpret_cast<uint8_t*>(validity), reinterpret_cast<uint8_t*>(offsets),
                   reinterpret_cast<uint8_t*>(values), first_row, has_64_bit_offsets != 0});
  });
}

COLONNADE_JNI(jlong, ArrowExport, parts)
(JNIEnv* env, jclass, jlong task, jlong batch, jint column, jintArray types, jlong offsets) {
  return Guard(env, [&] {
    MemoryPool& pool = FromHandle<JavaTask>(task).conversion_pool();
    const Vector& nested = FromHandle<Batch>(batch).columns[column];
    const Schema parts = ToSchema(env, types);
    return ToHandle(std::make_unique<Batch>(
        offsets == 0 ? FieldsOf(nested, parts, pool)
                     : ElementsOf(nested, parts, reinterpret_cast<int32_t*>(offsets), pool)));
  });
}

}  // namespace colonnade::jni
