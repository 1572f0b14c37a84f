// Works out which of the commands in flight are running, from the events of some and the order of all.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "layer/model/events/postmortem.hpp"

namespace clvet::watchdog {

class ProgressSampler {
 public:
  using Clock = std::chrono::steady_clock;

  /// Asks the driver, and writes the result to the flight recorder. Call it with no lock held.
  std::vector<CommandProgress> sample();

 private:
  std::map<uint64_t, Clock::time_point> running_since_;  // by the sequence of the command's call
};

}  // namespace clvet::watchdog
