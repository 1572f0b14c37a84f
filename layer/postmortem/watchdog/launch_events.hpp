// Keeps the events of launches that nobody has waited for, since only an event can tell whether its command has ended.
#pragma once

#include <memory>
#include <vector>

#include "common/formats/recorder_format.hpp"
#include "layer/model/events/postmortem.hpp"

namespace clvet::watchdog {

struct WatchedLaunch {
  CommandInFlight command;
  recorder::CommandEntry entry;
  Position position;
  std::shared_ptr<_cl_event> event;  // The last owner releases it, and must hold no lock.
  std::shared_ptr<const Launch> launch;
};

/// Says whether the kernel's next launch should raise Forwarding, Forwarded and Returned even if it is a repeat.
bool wants_event(const KernelTally& tally);

/// Lists them in the order of their calls. The caller holds the state's lock.
std::vector<WatchedLaunch> watched_launches();
bool has_watched_launches();

void observe_launches();

}  // namespace clvet::watchdog
