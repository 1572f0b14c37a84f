// Every mutex of the layer has a rank. Builds with assertions check that ranks are taken in order, which rules out
// deadlock among them, and that none is held across the driver.
#pragma once

#include <cassert>
#include <cstdint>
#include <mutex>

namespace clvet {

/// A thread that holds a mutex may take only those of a later rank.
enum class LockRank : uint8_t { startup, log, subsystem, state, prover, inner, leaf };

/// This has a bit for each rank that this thread holds, and is kept up only in builds with assertions.
constinit inline thread_local uint32_t held_lock_ranks __attribute__((tls_model("initial-exec"))) = 0;

/// The driver, a callback or the helper may block for good or call back into the layer, so assert this before each.
inline void assert_no_lock_held() { assert(held_lock_ranks == 0 && "a lock is held across a call that may block"); }

class RankedMutex {
 public:
  constexpr explicit RankedMutex(LockRank rank) : rank_(rank) {}

  void lock() {
    assert(held_lock_ranks < rank_bit() && "locks are taken out of rank order");
    mutex_.lock();
    note_held(true);
  }

  void unlock() {
    note_held(false);
    mutex_.unlock();
  }

  /// Notes a hold for the assertions alone.
  void note_held([[maybe_unused]] bool held) const {
#ifndef NDEBUG
    held_lock_ranks = held ? held_lock_ranks | rank_bit() : held_lock_ranks & ~rank_bit();
#endif
  }

 protected:
  std::mutex mutex_;
  const LockRank rank_;

 private:
  uint32_t rank_bit() const { return 1U << static_cast<unsigned>(rank_); }
};

}  // namespace clvet
