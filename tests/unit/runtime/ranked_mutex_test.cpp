#include "layer/runtime/ranked_mutex.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace clvet {
namespace {

void lock_both(LockRank first, LockRank second) {
  RankedMutex outer(first);
  RankedMutex inner(second);
  const std::lock_guard outer_lock(outer);
  const std::lock_guard inner_lock(inner);
}

TEST(RankedMutex, AllowsALaterRankAndForgetsWhatIsUnlocked) {
  lock_both(LockRank::state, LockRank::leaf);
  lock_both(LockRank::log, LockRank::state);
  EXPECT_EQ(held_lock_ranks, 0U);
}

TEST(RankedMutex, StopsOnAnEarlierOrEqualRank) {
  EXPECT_DEATH(lock_both(LockRank::state, LockRank::log), "out of rank order");
  EXPECT_DEATH(lock_both(LockRank::leaf, LockRank::leaf), "out of rank order");
}

TEST(RankedMutex, StopsWhenTheDriverIsCalledUnderALock) {
  RankedMutex mutex(LockRank::state);
  const std::lock_guard lock(mutex);
  EXPECT_DEATH(assert_no_lock_held(), "a lock is held");
}

TEST(RankedMutex, CountsEachThreadsLocksApart) {
  RankedMutex mutex(LockRank::leaf);
  const std::lock_guard lock(mutex);
  uint32_t held_elsewhere = 1;
  std::thread([&] { held_elsewhere = held_lock_ranks; }).join();
  EXPECT_EQ(held_elsewhere, 0U);
}

}  // namespace
}  // namespace clvet
