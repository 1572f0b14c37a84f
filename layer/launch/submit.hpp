// Hands a launch to the driver: it makes the plan, runs it, and counts the outcome. No lock is held.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::launch {

cl_int submit(call::EnqueueNDRangeKernel call, const Dispatch& next, const Command& command);
cl_int submit(call::EnqueueTask call, const Dispatch& next, const Command& command);

/// Counts a launch that the driver has got as it is, within its own command buffer or as a repeat.
void count_submitted(const Launch& launch);

}  // namespace clvet::launch
