// The one way to a writable State. The layering test keeps this header inside layer/track/.
#pragma once

#include "layer/model/state.hpp"

namespace clvet::track {

/// Holds the state's lock, as LockedState does.
class WritableState {
 public:
  State& operator*() const { return of(lock_); }
  State* operator->() const { return &of(lock_); }

  /// For a tracker that is called with the lock already held.
  static State& of(const LockedState& lock) { return lock.guarded_.state; }

 private:
  LockedState lock_;
};

}  // namespace clvet::track
