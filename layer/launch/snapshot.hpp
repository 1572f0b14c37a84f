// Taking the snapshot is the first step of a launch. The state is locked and the call's handles are sound.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::launch {

void snapshot(const call::EnqueueNDRangeKernel& call, const LockedState& state, Launch& launch);
void snapshot(const call::EnqueueTask& call, const LockedState& state, Launch& launch);

/// Returns the launch of one work-item that a task stands for.
call::EnqueueNDRangeKernel as_range(const call::EnqueueTask& task);

}  // namespace clvet::launch
