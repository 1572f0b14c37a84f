// The memory under CL_MEM_USE_HOST_PTR objects, of which a device may keep a copy. The caller holds the state's lock.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::guard {

void note_host_copy(const Memory& created, const State& state);
void forget_host_copy(const Memory& destroyed);

/// Before the command is forwarded: reports what the host changed without telling the driver.
void compare_host_copies(const Command& command);

/// After the driver has taken it.
void watch_host_copies(const Command& command);

}  // namespace clvet::guard
