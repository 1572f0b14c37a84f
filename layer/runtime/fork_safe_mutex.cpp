#include "layer/runtime/fork_safe_mutex.hpp"
#include "layer/runtime/reader_slots.hpp"

#include <pthread.h>

#include <atomic>

namespace clvet {
namespace {

constinit std::atomic<ForkSafeMutex*> newest_mutex{nullptr};
// It precedes every rank, and only keeps two threads from forking at once.
constinit std::mutex forking;

}  // namespace

ForkSafeMutex::ForkSafeMutex(LockRank rank, ReaderSlots* readers)
    : RankedMutex(rank), readers_(readers), next_(newest_mutex.load()) {
  while (!newest_mutex.compare_exchange_weak(next_, this)) {
  }
  if (next_ == nullptr) pthread_atfork(lock_all, unlock_all, unlock_all);
}

void ForkSafeMutex::abandon_all() {
  held_lock_ranks = 0;
  for (ForkSafeMutex* each = newest_mutex.load(); each != nullptr; each = each->next_) {
    new (&each->mutex_) std::mutex;
    if (each->readers_ != nullptr) each->readers_->unlock_all();
  }
}

void ForkSafeMutex::lock_all() {
  forking.lock();
  // It takes several mutexes of one rank, which nothing else does, so it goes round the check of ranks.
  for (unsigned rank = 0; rank <= static_cast<unsigned>(LockRank::leaf); ++rank) {
    for (ForkSafeMutex* each = newest_mutex.load(); each != nullptr; each = each->next_) {
      if (each->rank_ != static_cast<LockRank>(rank)) continue;
      each->mutex_.lock();
      if (each->readers_ != nullptr) each->readers_->lock_all();
      each->held_for_fork_ = true;
    }
  }
}

void ForkSafeMutex::unlock_all() {
  for (ForkSafeMutex* each = newest_mutex.load(); each != nullptr; each = each->next_) {
    if (!each->held_for_fork_) continue;
    each->held_for_fork_ = false;
    if (each->readers_ != nullptr) each->readers_->unlock_all();
    each->mutex_.unlock();
  }
  forking.unlock();
}

}  // namespace clvet
