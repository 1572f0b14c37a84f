#pragma once

#include <mutex>

#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/reader_slots.hpp"

namespace clvet {

/// Unlike std::shared_mutex it survives a fork, and those who share it write no common memory.
class ForkSafeSharedMutex {
 public:
  explicit ForkSafeSharedMutex(LockRank rank) : mutex_(rank, &readers_) {}

  [[gnu::noinline]] void lock() {
    mutex_.lock();
    readers_.close();
  }
  [[gnu::noinline]] void unlock() {
    readers_.open();
    mutex_.unlock();
  }

  void lock_shared() {
    if (!readers_.try_enter()) enter_after_writer();
    mutex_.note_held(true);
  }
  void unlock_shared() {
    mutex_.note_held(false);
    readers_.leave();
  }

 private:
  // The slots are open while this thread holds the mutex.
  [[gnu::noinline]] void enter_after_writer() {
    const std::lock_guard lock(mutex_);
    readers_.try_enter();
  }

  ReaderSlots readers_;
  ForkSafeMutex mutex_;
};

}  // namespace clvet
