// Takes a prepared launch through the state once more.
#pragma once

#include "layer/launch/prepared.hpp"
#include "layer/track/commands.hpp"

namespace clvet::launch {

class Repeat {
 public:
  Repeat() = default;
  ~Repeat() {
    if (prepared_ != nullptr) give_back();
  }
  Repeat(const Repeat&) = delete;
  Repeat& operator=(const Repeat&) = delete;

  /// Gives the launch its place in the queue's order, if it is prepared and the checks of ordering find nothing.
  /// Otherwise it returns false, and the launch has to be checked in full.
  bool begin(const call::EnqueueNDRangeKernel& call, CallStack place, LockedState& lock);

  const Command& command() const { return prepared_->command; }

  /// Counts the launch, and records it if the driver has taken it. `event` is the one that it made, if any.
  void end(cl_int status, cl_event event);

 private:
  void give_back();

  PreparedLaunch* prepared_ = nullptr;
  uint64_t earlier_accesses_ = 0;   // to its storages, when it was checked
  track::EarlierRun previous_run_;  // if that was the last command on each of them
};

}  // namespace clvet::launch
