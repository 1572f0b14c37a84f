// Taking the snapshot is the first step of a launch. The state is locked and the call's handles are sound.
#pragma once

#include "layer/model/events.hpp"

namespace clvet::launch {

void snapshot(const call::EnqueueNDRangeKernel& call, const LockedState& state, Launch& launch);
void snapshot(const call::EnqueueTask& call, const LockedState& state, Launch& launch);

/// A launch in a command buffer gets a number at each enqueue, and none when it is recorded.
void snapshot_unnumbered(const call::EnqueueNDRangeKernel& call, const LockedState& state, Launch& launch);

/// Replaces those parts of a snapshot's range that are not null. It needs no lock.
void change_range(Launch& launch, const size_t* offset, const size_t* global, const size_t* local);

/// Returns the launch of one work-item that a task stands for.
call::EnqueueNDRangeKernel as_range(const call::EnqueueTask& task);

}  // namespace clvet::launch
