#include "layer/runtime/fork_safe_mutex.hpp"

#include <pthread.h>

#include <atomic>

namespace clvet {
namespace {

constinit std::atomic<ForkSafeMutex*> newest_mutex{nullptr};
constinit std::mutex forking;

}  // namespace

ForkSafeMutex::ForkSafeMutex(LockRank rank) : rank_(rank), next_(newest_mutex.load()) {
  while (!newest_mutex.compare_exchange_weak(next_, this)) {
  }
  if (next_ == nullptr) pthread_atfork(lock_all, unlock_all, unlock_all);
}

void ForkSafeMutex::abandon_all() {
  for (ForkSafeMutex* each = newest_mutex.load(); each != nullptr; each = each->next_) new (&each->mutex_) std::mutex;
}

void ForkSafeMutex::lock_all() {
  forking.lock();
  for (const LockRank rank : {LockRank::log, LockRank::subsystem, LockRank::state, LockRank::inner, LockRank::leaf}) {
    for (ForkSafeMutex* each = newest_mutex.load(); each != nullptr; each = each->next_) {
      if (each->rank_ != rank) continue;
      each->lock();
      each->held_for_fork_ = true;
    }
  }
}

void ForkSafeMutex::unlock_all() {
  for (ForkSafeMutex* each = newest_mutex.load(); each != nullptr; each = each->next_) {
    if (!each->held_for_fork_) continue;
    each->held_for_fork_ = false;
    each->unlock();
  }
  forking.unlock();
}

}  // namespace clvet
