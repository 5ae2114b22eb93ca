#include "jni/java_plan_host.h"
#include "jni/java_task.h"
#include "plan/join_table_input.h"

namespace colonnade::jni {
namespace {

using join::JoinTable;
using plan::JoinTableInput;

// Over a dev.colonnade.engine.JoinTables.Source.
class JavaJoinTableInput final : public JoinTableInput {
 public:
  explicit JavaJoinTableInput(JavaObject source) : source_(std::move(source)) {}

  const JoinTable* Acquire(const Builder& build, TaskServices& task) override {
    constexpr jlong kBusy = -1;
    const jmethodID acquire = source_.Method("acquire", "(J)J");
    while (true) {
      const auto table = source_.Call<jlong>(acquire, reinterpret_cast<jlong>(&build));
      if (table != kBusy) return reinterpret_cast<const JoinTable*>(table);
      // This also gives up memory above the task's share, which the builder may be waiting for.
      task.CheckCancelled();
    }
  }

 private:
  JavaObject source_;
};

const InputRegistration kJoinTable("join_table",
                                   [](JavaObject input) -> std::unique_ptr<plan::PlanHost::Input> {
                                     return std::make_unique<JavaJoinTableInput>(std::move(input));
                                   });

}  // namespace

COLONNADE_JNI(jlong, JoinTables, build)(JNIEnv* env, jclass, jlong task, jlong builder) {
  return Guard(env, [&] {
    RootPool& memory = FromHandle<JavaTask>(task).memory();
    auto table = FromHandle<const JoinTableInput::Builder>(builder)(memory.AddChild("join table"));
    memory.ReleaseUnused();
    return ToHandle(std::move(table));
  });
}

COLONNADE_JNI(void, JoinTables, close)(JNIEnv*, jclass, jlong table) {
  DeleteHandle<JoinTable>(table);
}

COLONNADE_JNI(jlong, JoinTables, flatBytes)(JNIEnv*, jclass, jlong batch) {
  return FlatBytes(FromHandle<Batch>(batch));
}

}  // namespace colonnade::jni
