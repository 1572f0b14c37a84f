// A kernel's arguments as the prover takes them, and as accesses to storage.
#pragma once

#include <string>

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::track {

/// Fills in `launch.arguments`, or says why no proof can start from these.
std::string read_arguments(Launch& launch);

/// From the verdict; without one, whatever holds for any kernel that uses its arguments.
void add_launch_accesses(const State& state, Command& command);

}  // namespace clvet::track
