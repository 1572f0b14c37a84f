// A device may keep a copy of the memory under a CL_MEM_USE_HOST_PTR object, so the host's side can go stale or change
// unseen. The caller holds the state's lock.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

void note_host_copy(const Memory& created, const State& state);
void forget_host_copy(const Memory& destroyed);

/// Reports what the host changed without telling the driver. Call it before the command is forwarded.
void compare_host_copies(const Command& command);

/// Call this once the driver has accepted the command.
void watch_host_copies(const Command& command);

}  // namespace clvet::guard
