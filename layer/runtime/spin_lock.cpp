#include "layer/runtime/spin_lock.hpp"

#include <chrono>
#include <thread>

#include "common/base/errno_kept.hpp"
#include "common/base/uncancellable.hpp"

namespace clvet {

void SpinLock::wait_and_lock() noexcept {
  constexpr int kSpins = 4000;
  for (int spin = 0; spin < kSpins; ++spin) {
    if (!is_taken_.load(std::memory_order_relaxed) && try_lock()) return;
  }
  const ErrnoKept errno_kept;
  const Uncancellable uncancellable;
  while (!try_lock()) std::this_thread::sleep_for(std::chrono::microseconds(1));
}

}  // namespace clvet
