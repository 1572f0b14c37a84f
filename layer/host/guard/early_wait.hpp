// clvet waits for a command before the application does, so that the driver is done with the memory and it can be
// protected. To the checks, the command stays in flight until the application waits.
#pragma once

#include "layer/model/command.hpp"

namespace clvet::guard {

/// Returns false when waiting is not safe, or took too long. Call it with no lock held.
bool wait_early(const Command& command);

/// Marks a command that may wait for the host by means that clvet cannot see, so that waiting for it could deadlock.
/// The caller holds the state's lock.
void never_wait_behind(const Command& command);

}  // namespace clvet::guard
