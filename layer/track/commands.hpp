// Puts commands into the state. It is locked throughout.
#pragma once

#include <span>

#include "layer/model/events.hpp"

namespace clvet::track {

/// Gives a described command its place in its queue's order.
void place(Command& command, State& state, cl_command_queue queue, std::span<const cl_event> wait_list);

/// Just before it is forwarded: two threads must not both end one mapping.
void claim_unmap(Command& command);

/// The driver has taken it. `event` is the one it made, if any.
void commit(Command& command, State& state, cl_event event);

/// The driver, or clvet, has refused it.
void abandon(Command& command);

/// Fills in where the driver has put a mapping.
void locate_mapping(const call::EnqueueMapBuffer& call, void* pointer, Command& command, const State& state);
void locate_mapping(const call::EnqueueMapImage& call, void* pointer, Command& command, const State& state);
void locate_mapping(const call::EnqueueSVMMap& call, cl_int, Command& command, const State& state);

}  // namespace clvet::track
