// These are for holds of some nanoseconds, during which the holder calls nothing that blocks.
#pragma once

#include <atomic>

namespace clvet {

/// Returns once the flag is false. It soon sleeps, because the thread that set the flag may be waiting for this core.
void wait_until_clear(const std::atomic<bool>& flag);

class SpinLock {
 public:
  void lock() {
    while (is_taken_.exchange(true)) wait_until_clear(is_taken_);
  }
  void unlock() { is_taken_.store(false, std::memory_order_release); }
  void wait_until_free() const {
    if (is_taken_.load()) wait_until_clear(is_taken_);
  }

 private:
  std::atomic<bool> is_taken_{false};
};

}  // namespace clvet
