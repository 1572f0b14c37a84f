// Leaves a pattern in local memory for the next launch to find. No call sets local memory, so a kernel does it.
#pragma once

#include <span>

#include "layer/model/command.hpp"

namespace clvet::results {

/// Returns how many bytes a work-group takes, with its arguments.
uint64_t local_memory_of(const Launch& launch);

/// Enqueues the kernel after the events. Returns its event for the caller to release, or null. No lock may be held.
cl_event fill_local_memory(const Command& command, std::span<const cl_event> waits);

void observe_contexts_for_local_memory();

}  // namespace clvet::results
