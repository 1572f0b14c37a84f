#pragma once

#include <mutex>

#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/reader_slots.hpp"

namespace clvet {

/// Unlike std::shared_mutex it survives a fork, and those who share it write no common memory. A thread has
/// one slot, so a process can have only one such mutex.
class ForkSafeSharedMutex {
 public:
  explicit ForkSafeSharedMutex(LockRank rank) : mutex_(rank, &readers_) {}

  [[gnu::noinline]] void lock() {
    mutex_.lock();
    readers_.lock_all();
  }
  [[gnu::noinline]] void unlock() {
    readers_.unlock_all();
    mutex_.unlock();
  }

  void lock_shared() {
    if (!own_slot->try_lock()) wait_for_slot();
    mutex_.note_held(true);
  }
  void unlock_shared() {
    mutex_.note_held(false);
    own_slot->unlock();
  }

  bool has_several_readers() const { return readers_.has_several_in_use(); }

 private:
  // A writer may take long, so the wait for it is on the mutex.
  [[gnu::noinline]] void wait_for_slot() {
    if (own_slot == &no_slot) {
      const std::lock_guard alone(*this);
      own_slot = &readers_.start_using_own();
    }
    const std::lock_guard after_writer(mutex_);
    own_slot->lock();
  }

  static constinit inline SpinLock no_slot{true};
  static constinit inline thread_local SpinLock* own_slot __attribute__((tls_model("initial-exec"))) = &no_slot;

  ReaderSlots readers_;
  ForkSafeMutex mutex_;
};

}  // namespace clvet
