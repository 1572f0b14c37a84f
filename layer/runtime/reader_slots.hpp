// The threads that share a lock each take a spin lock in a cache line of their own, so they never wait for each other.
// The thread that wants the lock for itself takes all of those that are in use.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "layer/runtime/spin_lock.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {

/// The mutex that the slots belong to must be held to use them as a whole.
class ReaderSlots {
 public:
  static constexpr size_t kCount = 64;

  /// Threads that have one slot take turns.
  static size_t own_index() { return this_thread.number % kCount; }

  /// The slots in use must be locked, and the new one then is too.
  SpinLock& start_using_own() {
    const uint64_t bit = uint64_t{1} << own_index();
    if ((used_ & bit) == 0) slots_[own_index()].lock.lock();
    used_ |= bit;
    return slots_[own_index()].lock;
  }

  /// Any holder of a slot may ask this.
  bool has_several_in_use() const { return (used_ & (used_ - 1)) != 0; }

  void lock_all() {
    for (uint64_t rest = used_; rest != 0; rest &= rest - 1) slots_[std::countr_zero(rest)].lock.lock();
  }
  void unlock_all() {
    for (uint64_t rest = used_; rest != 0; rest &= rest - 1) slots_[std::countr_zero(rest)].lock.unlock();
  }

 private:
  struct alignas(kCacheLine) Slot {
    SpinLock lock;
  };

  std::array<Slot, kCount> slots_;
  uint64_t used_ = 0;
};

}  // namespace clvet
