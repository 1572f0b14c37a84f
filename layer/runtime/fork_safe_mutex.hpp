#pragma once

#include "layer/runtime/ranked_mutex.hpp"

namespace clvet {

/// This mutex is held across fork(), so the child never inherits half-changed data. It must never be destroyed.
class ForkSafeMutex : public RankedMutex {
 public:
  explicit ForkSafeMutex(LockRank rank);

  /// Frees every mutex, whoever held it. It is for the copy of a dying process, which has one thread.
  static void abandon_all();

 private:
  static void lock_all();
  static void unlock_all();

  ForkSafeMutex* next_ = nullptr;
  bool held_for_fork_ = false;
};

}  // namespace clvet
