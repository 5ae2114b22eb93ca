#include "memory/root_pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mutex>

#include "testing/fake_task.h"

namespace colonnade::testing {
namespace {

// An operator that holds memory and drops it when told to spill.
struct Holder {
  Holder(FakeTask& task, int64_t bytes)
      : pool(task.memory().AddChild("holder")), held(pool.Allocate(bytes)) {}

  MemoryPool& pool;
  Buffer held;
  Spillable spillable{pool, [this] { held = {}; }};
};

TEST(RootPool, ChargesEveryByteInFewSteps) {
  FakeTask task;
  std::vector<Buffer> buffers;
  for (int i = 0; i < 1000; ++i) {
    buffers.push_back(task.pool().Allocate(30 * kKiB));
    ASSERT_GE(task.listener.granted_bytes, task.memory().used_bytes());
  }
  EXPECT_GE(task.memory().used_bytes(), 30'000 * kKiB);
  EXPECT_LT(task.listener.optional_requests, 30);
}

TEST(RootPool, ReturnsTheQuotaOfLargeBlocksAtOnce) {
  FakeTask task;
  task.pool().Allocate(100 * kMiB);
  EXPECT_LE(task.listener.granted_bytes, 2 * kMiB);
}

TEST(RootPool, SpillsTheLargestIdleOperatorFirst) {
  FakeTask task;
  task.listener.limit_bytes = 24 * kMiB;
  const Holder small(task, 4 * kMiB);
  const Holder large(task, 12 * kMiB);
  const Buffer more = task.pool().Allocate(10 * kMiB);
  EXPECT_TRUE(small.held);
  EXPECT_FALSE(large.held);
}

TEST(RootPool, PassesOverABusyOperatorAndNamesThePoolsWhenItFails) {
  FakeTask task;
  task.listener.limit_bytes = 16 * kMiB;
  Holder holder(task, 12 * kMiB);
  const std::lock_guard busy(holder.spillable);
  EXPECT_THAT(
      [&] { task.pool().Allocate(10 * kMiB); },
      ::testing::ThrowsMessage<OutOfMemory>(::testing::HasSubstr("holder: 14336 KiB used")));
  EXPECT_TRUE(holder.held);
}

TEST(RootPool, AReservationNeverBorrowsNorSpillsSmallerOperators) {
  FakeTask task;
  task.listener.limit_bytes = 20 * kMiB;
  task.listener.borrowable_bytes = 100 * kMiB;
  const Holder small(task, 3 * kMiB);
  Holder large(task, 12 * kMiB);
  const std::lock_guard busy(large.spillable);
  EXPECT_FALSE(large.pool.TryReserve(4 * kMiB));
  EXPECT_TRUE(small.held);
  EXPECT_LE(task.listener.peak_granted_bytes, 20 * kMiB);
}

TEST(RootPool, AFailedSpillIsNotRepeatedAndFailsItsOperator) {
  FakeTask task;
  const Buffer held = task.pool().Allocate(kMiB);
  int attempts = 0;
  Spillable spillable(task.pool(), [&] {
    ++attempts;
    throw DiskFull("disk full");
  });
  EXPECT_THROW(task.memory().Reclaim(INT64_MAX), DiskFull);
  task.memory().Reclaim(INT64_MAX);
  EXPECT_EQ(attempts, 1);
  EXPECT_THROW(spillable.lock(), DiskFull);
}

TEST(RootPool, AnOperatorThatFailedInMidMutationIsNotSpilled) {
  FakeTask task;
  Holder holder(task, kMiB);
  const auto mutate = [&] {
    const std::lock_guard busy(holder.spillable);
    throw Cancelled("cancelled");
  };
  EXPECT_THROW(mutate(), Cancelled);
  task.memory().Reclaim(INT64_MAX);
  EXPECT_TRUE(holder.held);
}

TEST(RootPool, ReclaimReportsWhatWentBack) {
  FakeTask task;
  const Holder holder(task, 12 * kMiB);
  const int64_t before = task.listener.granted_bytes;
  EXPECT_EQ(task.memory().Reclaim(8 * kMiB), before);
  EXPECT_EQ(task.listener.granted_bytes, 0);
}

}  // namespace
}  // namespace colonnade::testing
