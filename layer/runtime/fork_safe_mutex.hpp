#pragma once

#include "layer/runtime/ranked_mutex.hpp"

namespace clvet {

class ReaderSlots;

/// This mutex is held across fork(), so the child never inherits half-changed data. It must never be destroyed.
class ForkSafeMutex : public RankedMutex {
 public:
  /// A fork also waits for the readers, if the mutex has any.
  explicit ForkSafeMutex(LockRank rank, ReaderSlots* readers = nullptr);

  /// Frees every mutex, whoever held it. It is for the copy of a dying process, which has one thread.
  static void abandon_all();

 private:
  static void lock_all();
  static void unlock_all();

  ReaderSlots* readers_;
  ForkSafeMutex* next_ = nullptr;
  bool held_for_fork_ = false;
};

}  // namespace clvet
