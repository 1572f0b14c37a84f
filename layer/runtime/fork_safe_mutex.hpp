#pragma once

#include <cstdint>
#include <mutex>

namespace clvet {

/// A thread that holds a mutex may take only those of a later rank.
enum class LockRank : uint8_t { log, subsystem, state, inner, leaf };

/// A mutex that is held across fork(), so the child never inherits half-changed data. It must never be destroyed.
class ForkSafeMutex {
 public:
  explicit ForkSafeMutex(LockRank rank);

  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }
  bool try_lock() { return mutex_.try_lock(); }

  /// Frees every mutex, whoever held it. Only for the copy of a dying process, which has one thread.
  static void abandon_all();

 private:
  static void lock_all();
  static void unlock_all();

  std::mutex mutex_;
  LockRank rank_;
  ForkSafeMutex* next_ = nullptr;
  bool held_for_fork_ = false;
};

}  // namespace clvet
