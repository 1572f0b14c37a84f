#pragma once

#include <span>

#include "layer/model/command.hpp"
#include "layer/model/state.hpp"

namespace clvet::track {

/// Notes the events of a placed command's wait list that other queues have not been made to issue.
void note_unflushed_waits(const Command& command, const State& state, std::span<const cl_event> wait_list);

}  // namespace clvet::track
