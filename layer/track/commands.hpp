// Puts commands into the state.
#pragma once

#include <span>

#include "layer/model/events.hpp"

namespace clvet::track {

/// Gives a described command its place in its queue's order.
void place(Command& command, const LockedState& lock, cl_command_queue queue, std::span<const cl_event> wait_list);

/// Does the same for a command that has its queue and its waits. If the lock is shared, the queue is in order and there
/// are none.
void append(Command& command, const LockedState& lock);

/// Ends a mapping before its unmap is forwarded, so that two threads cannot both end it.
void claim_unmap(const Command& command, const LockedState& lock);

/// Records a command that the driver has taken. `event` is the one it made, if any.
void commit(const Command& command, const LockedState& lock, cl_event event);

struct EarlierRun {
  Tick tick;
  uint64_t number = 0;
};

/// Does the same, with less work, for a launch whose previous run was the last command on each of its storages.
void commit_again(const Command& command, std::span<const Storage* const> storages, EarlierRun previous,
                  const LockedState& lock, cl_event event);

/// Undoes `claim_unmap` for a command that the driver has refused.
void abandon(const Command& command, const LockedState& lock);

void locate_mapping(const call::EnqueueMapBuffer& call, void* pointer, Command& command, const LockedState& lock);
void locate_mapping(const call::EnqueueMapImage& call, void* pointer, Command& command, const LockedState& lock);
void locate_mapping(const call::EnqueueSVMMap& call, cl_int, Command& command, const LockedState& lock);

}  // namespace clvet::track
