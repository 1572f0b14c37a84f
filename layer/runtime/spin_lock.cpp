#include "layer/runtime/spin_lock.hpp"

#include <chrono>
#include <thread>

#include "common/base/uncancellable.hpp"

namespace clvet {

void wait_until_clear(const std::atomic<bool>& flag) {
  constexpr int kSpins = 4000;
  for (int spin = 0; spin < kSpins; ++spin) {
    if (!flag.load()) return;
  }
  const Uncancellable uncancellable;
  while (flag.load()) std::this_thread::sleep_for(std::chrono::microseconds(1));
}

}  // namespace clvet
