// Turns a launch into accesses to storage, which the checks of ordering, mappings and unwritten bytes work on.
#pragma once

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::launch {

/// Takes the accesses from the verdict. Without one, it adds those that hold for any kernel that uses its arguments.
void add_accesses(const State& state, Command& command);

template <class Call>
void describe(const Call& /*call*/, const State& state, Command& command) {
  add_accesses(state, command);
}

}  // namespace clvet::launch
