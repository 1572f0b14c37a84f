// The threads that share a lock each announce themselves in a cache line of their own, so they never wait for each
// other. The thread that wants the lock for itself has to look at all of those lines instead.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "layer/runtime/spin_lock.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {

inline constexpr size_t kCacheLine = 64;

class ReaderSlots {
 public:
  static constexpr size_t kCount = 64;

  /// Threads that have one slot take turns.
  static size_t own_slot() { return this_thread.number % kCount; }

  /// Returns false, without the slot, while the slots are closed.
  bool try_enter() {
    const uint64_t bit = uint64_t{1} << own_slot();
    if ((used_.load() & bit) == 0) used_ |= bit;
    slots_[own_slot()].lock.lock();
    if (!is_closed_.load()) return true;
    leave();
    return false;
  }
  void leave() { slots_[own_slot()].lock.unlock(); }

  /// Keeps new readers out, and waits for the present ones. One thread at a time may call it.
  void close() {
    is_closed_.store(true);
    for (uint64_t rest = used_.load(); rest != 0; rest &= rest - 1) {
      slots_[std::countr_zero(rest)].lock.wait_until_free();
    }
  }
  void open() { is_closed_.store(false, std::memory_order_release); }

  /// Frees every slot. It is for the child of a fork, which has none of the threads that held them.
  void abandon() {
    for (Slot& slot : slots_) slot.lock.unlock();
    open();
  }

 private:
  struct alignas(kCacheLine) Slot {
    SpinLock lock;
  };

  std::array<Slot, kCount> slots_;
  std::atomic<uint64_t> used_{0};
  std::atomic<bool> is_closed_{false};
};

}  // namespace clvet
