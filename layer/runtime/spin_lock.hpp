// A spin lock is for holds of some nanoseconds, during which the holder calls nothing that blocks.
#pragma once

#include <atomic>
#include <cstddef>

namespace clvet {

inline constexpr size_t kCacheLine = 64;

class SpinLock {
 public:
  constexpr SpinLock() = default;
  constexpr explicit SpinLock(bool is_taken) noexcept : is_taken_(is_taken) {}

  bool try_lock() { return !is_taken_.exchange(true, std::memory_order_acquire); }
  void lock() {
    if (!try_lock()) wait_and_lock();
  }
  void unlock() { is_taken_.store(false, std::memory_order_release); }

 private:
  /// It soon sleeps, because the holder may be waiting for this core.
  [[gnu::noinline]] void wait_and_lock() noexcept;

  std::atomic<bool> is_taken_{false};
};

}  // namespace clvet
