// Lets a command finish early. The application is not told, so to it the command is in flight until it waits; but the
// driver is done with the memory, which can then be protected.
#pragma once

#include "layer/model/command.hpp"

namespace clvet::guard {

/// False when waiting is not safe, or took too long. Call it with no lock held.
bool settle(const Command& command);

/// For a command that may wait for the host by means that clvet cannot see. The caller holds the state's lock.
void never_wait_behind(const Command& command);

}  // namespace clvet::guard
